// Read-only documents that the extension makes: the sides of a diff, a check's output, a report.

import * as vscode from 'vscode';

export const VIEW_SCHEME = 'plan-view';
const texts = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export function provideViews(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(VIEW_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => texts.get(uri.toString()) ?? '',
    }),
  );
}

/**
 * The document for `path` among those of `group`. If it is open, it takes on the text. Labels leave
 * out a path's first two parts, which for a draft's file are `/ID/draft`.
 */
export function view(group: string, path: string, text: string): vscode.Uri {
  const uri = vscode.Uri.from({
    scheme: VIEW_SCHEME,
    path: path.startsWith('/') ? path : `/view/of/${path}`,
    query: group,
  });
  if (texts.get(uri.toString()) !== text) {
    texts.set(uri.toString(), text);
    changed.fire(uri);
  }
  return uri;
}

export function dropViews(group: string): void {
  for (const uri of texts.keys()) {
    if (vscode.Uri.parse(uri).query === group) texts.delete(uri);
  }
}
