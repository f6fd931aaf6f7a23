// Read-only documents that the extension makes: the sides of a diff, a long consent, a report.

import * as vscode from 'vscode';

const SCHEME = 'plan-view';
const texts = new Map<string, { group: string; text: string }>();
let count = 0;

export function provideViews(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => texts.get(query)?.text ?? '',
  });
}

/** Drops the texts that `group` had, and returns the function that adds its new ones. */
export function newViews(group: string): (path: string, text: string) => vscode.Uri {
  for (const [query, view] of texts) {
    if (view.group === group) texts.delete(query);
  }
  return (path, text) => {
    // VS Code caches a URI's text, so none is used twice.
    const query = `${Date.now()}-${++count}`;
    texts.set(query, { group, text });
    return vscode.Uri.from({ scheme: SCHEME, path: path.replace(/^\/*/, '/'), query });
  };
}
