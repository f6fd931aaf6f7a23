// The `plan:` file system. The server hears every keystroke and stores it, so saving has nothing
// to do unless the server is down.

import * as vscode from 'vscode';
import { readRequest } from './protocol';
import type { Server } from './server';

export type PageKind = 'plan' | 'conversation' | 'other';

export function pageKind(uri: vscode.Uri | undefined): PageKind | undefined {
  if (uri?.scheme !== 'plan') return undefined;
  if (uri.path.endsWith('.plan.md')) return 'plan';
  return uri.path.endsWith('/conversation.plan-ls.md') ? 'conversation' : 'other';
}

export function planIdOf(uri: vscode.Uri): string | undefined {
  return uri.path.split('/')[1];
}

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
}

const editable = (uri: vscode.Uri) => ['plan', 'conversation'].includes(pageKind(uri) ?? '');

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('Use "Plan: Export" or "Plan: Archive Plan".');
}

export class Pages implements vscode.FileSystemProvider {
  /** Never fires: the server changes an open page by edits. */
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  /** `rescued` holds, by URI, the texts that no server has been given yet. */
  constructor(
    private readonly server: Server,
    private readonly rescued: vscode.Memento,
  ) {}

  /** Always the same, so that VS Code neither reloads a page nor finds a conflict on saving it. */
  stat(uri: vscode.Uri): vscode.FileStat {
    const kind = /\.(md|diff)$/.test(uri.path) ? vscode.FileType.File : vscode.FileType.Directory;
    const permissions = pageKind(uri) === 'other' ? vscode.FilePermission.Readonly : undefined;
    return { type: kind, ctime: 0, mtime: 0, size: 0, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const text =
      openDocument(uri)?.getText() ??
      this.rescued.get<string>(uri.toString()) ??
      (await this.server.request(readRequest, { uri: uri.toString() })).text;
    return Buffer.from(text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    if (!this.server.status) {
      await this.rescued.update(uri.toString(), Buffer.from(content).toString());
    }
  }

  /** A server that crashed may not have stored the last keystrokes. */
  rescue(): void {
    for (const document of vscode.workspace.textDocuments.filter(({ uri }) => editable(uri))) {
      void this.rescued.update(document.uri.toString(), document.getText());
    }
  }

  /** Opening a page gives a new server its text. */
  async handOver(): Promise<void> {
    await this.server.ready();
    for (const uri of this.rescued.keys()) {
      await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      if (this.server.status) await this.rescued.update(uri, undefined);
    }
  }

  watch = () => vscode.Disposable.from();
  readDirectory = () => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;
}
