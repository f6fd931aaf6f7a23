// Where the user is, so that the model hears of it and nothing takes the keyboard from them.

import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Context } from './protocol';

const TYPING_PAUSE_MS = 2000;
const MOST_DIAGNOSTICS = 500;

export class Attention {
  private source: vscode.TextEditor | undefined;
  private typedAt = 0;

  constructor(subscriptions: vscode.Disposable[]) {
    const follow = (editor: vscode.TextEditor | undefined) => {
      if (editor?.document.uri.scheme === 'file') this.source = editor;
    };
    follow(vscode.window.activeTextEditor);
    subscriptions.push(
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) this.keepFocus();
      }),
    );
  }

  get typing(): boolean {
    return Date.now() - this.typedAt < TYPING_PAUSE_MS;
  }

  /** VS Code does not say whether a terminal has the keyboard, so any terminal might. */
  get watchingPlan(): boolean {
    const page = vscode.window.activeTextEditor?.document.uri.scheme === 'plan';
    return page && !this.typing && !vscode.window.activeTerminal;
  }

  keepFocus(): void {
    this.typedAt = Date.now();
  }

  /** A user who gives a command is waiting for what it shows. */
  commanded(): void {
    this.typedAt = 0;
  }

  context(client: LanguageClient): Context {
    const place = (uri: vscode.Uri, range: vscode.Range) =>
      client.code2ProtocolConverter.asLocation(new vscode.Location(uri, range));
    const diagnostics = vscode.languages
      .getDiagnostics()
      .filter(([uri]) => uri.scheme === 'file')
      .flatMap(([uri, found]) => found.map((diagnostic) => ({ uri, diagnostic })))
      .filter(({ diagnostic }) => diagnostic.severity <= vscode.DiagnosticSeverity.Warning)
      .sort((a, b) => a.diagnostic.severity - b.diagnostic.severity)
      .slice(0, MOST_DIAGNOSTICS)
      .map(({ uri, diagnostic: { range, severity, message, source } }) => ({
        ...place(uri, range),
        severity: severity + 1,
        message,
        source,
      }));
    const source = this.source?.document.isClosed ? undefined : this.source;
    return { active: source && place(source.document.uri, source.selection), diagnostics };
  }
}

/** The selected code, as a command's last argument and in words. */
export function selectedCode(): { argument: object; name: string } | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file' || editor.selection.isEmpty) return undefined;
  const { uri } = editor.document;
  const [start, end] = [editor.selection.start, editor.selection.end].map(
    ({ line, character }) => ({ line, character }),
  );
  return {
    argument: { uri: uri.toString(), range: { start, end } },
    name: `the selection in ${vscode.workspace.asRelativePath(uri)}`,
  };
}
