// Where the user is, so that the model hears of it and nothing takes the keyboard from them.

import * as path from 'node:path';
import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Selected } from './bridge';
import type { Context } from './protocol';
import type { Entrance } from './tabs';
import { pageKind } from './uris';

const MOST_DIAGNOSTICS = 500;

export class Attention {
  inSidebar = false;
  /** They have not typed, or worked in an editor, since their last command. */
  waiting = false;
  private source: vscode.TextEditor | undefined;

  constructor(subscriptions: vscode.Disposable[]) {
    const follow = (editor: vscode.TextEditor | undefined) => {
      if (editor?.document.uri.scheme === 'file') this.source = editor;
    };
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    follow(vscode.window.activeTextEditor);
    subscriptions.push(
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === Keyboard || kind === Mouse) this.keepFocus();
      }),
    );
  }

  get entrance(): Entrance {
    if (this.inSidebar) return 'shown';
    return this.waiting ? 'focused' : 'behind';
  }

  /** VS Code does not say whether a terminal has the keyboard, so any terminal might. */
  get mayLendKeyboard(): boolean {
    return this.waiting && (this.inSidebar || !vscode.window.activeTerminal);
  }

  keepFocus(): void {
    this.waiting = false;
  }

  /** A user who gives a command is waiting for what it shows. */
  commanded(): void {
    this.waiting = true;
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

/** Counted from 1. A selection of whole lines ends at the start of the next one. */
export function linesOf({ start, end }: vscode.Range): string {
  const last = end.line + (end.character > 0 ? 1 : 0);
  return last > start.line + 1 ? `${start.line + 1}-${last}` : `${start.line + 1}`;
}

/** What is selected in a source file or in the draft. */
export function selectedCode(): Selected | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) return undefined;
  const { document, selection } = editor;
  if (document.uri.scheme !== 'file' && pageKind(document.uri) !== 'draft') return undefined;
  const point = ({ line, character }: vscode.Position) => ({ line, character });
  return {
    name: `${path.posix.basename(document.uri.path)}:${linesOf(selection)}`,
    uri: document.uri.toString(),
    range: { start: point(selection.start), end: point(selection.end) },
  };
}
