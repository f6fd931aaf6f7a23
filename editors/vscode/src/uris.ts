// What a `plan:` URI stands for.

import * as vscode from 'vscode';

export type PageKind = 'plan' | 'draft' | 'conversation' | 'diff' | 'history';

export function pageKind(uri: vscode.Uri | undefined): PageKind | undefined {
  if (uri?.scheme !== 'plan') return undefined;
  const [, , name, below] = uri.path.split('/');
  if (name === undefined) return 'history';
  if (below !== undefined) return 'draft';
  if (name.endsWith('.plan.md')) return 'plan';
  return name.endsWith('.diff') ? 'diff' : 'conversation';
}

export const isEditable = (uri: vscode.Uri) => ['plan', 'draft'].includes(pageKind(uri) ?? '');

export function planIdOf(uri: vscode.Uri): string | undefined {
  return uri.path.split('/')[1];
}

/** The server and VS Code spell a URI differently. */
export function isSame(a: vscode.Uri | undefined, b: vscode.Uri | string | null): boolean {
  return a?.toString() === (typeof b === 'string' ? vscode.Uri.parse(b) : b)?.toString() && !!a;
}

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((open) => isSame(open.uri, uri));
}
