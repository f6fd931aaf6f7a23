// The `plan:` file system. The server hears every keystroke and stores it, so saving has nothing
// to do unless the server is down.

import * as vscode from 'vscode';
import { report, tell } from './messages';
import { readRequest, refusalIn } from './protocol';
import type { Server } from './server';
import { closeTabs, uriOf } from './tabs';
import { isEditable, isSame, openDocument, pageKind, planIdOf } from './uris';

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
    const isFile = pageKind(uri) === 'draft' || /\.(md|diff)$/.test(uri.path);
    const type = isFile ? vscode.FileType.File : vscode.FileType.Directory;
    const permissions = isEditable(uri) ? undefined : vscode.FilePermission.Readonly;
    return { type, ctime: 0, mtime: 0, size: 0, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const text =
      openDocument(uri)?.getText() ??
      this.rescued.get<string>(uri.toString()) ??
      (await this.fetch(uri));
    return Buffer.from(text);
  }

  /** A second window on a folder restores the first one's tabs, which it cannot have. */
  private async fetch(uri: vscode.Uri): Promise<string> {
    try {
      return (await this.server.request(readRequest, { uri: uri.toString() })).text;
    } catch (error) {
      const code = refusalIn(error)?.code;
      if (code === 'held_elsewhere' || code === 'unknown_plan') {
        closeTabs((tab) => isSame(uriOf(tab), uri)).catch(report);
      }
      if (code === 'held_elsewhere' && pageKind(uri) === 'plan') {
        tell('info', 'Your last plan is open in another window.', {
          'Open a Copy': ['plan-ls.switch', { planId: planIdOf(uri) }],
        });
      }
      throw error;
    }
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    if (!this.server.status) {
      await this.rescued.update(uri.toString(), Buffer.from(content).toString());
    }
  }

  /** A server that crashed may not have stored the last keystrokes. */
  rescue(): void {
    for (const document of vscode.workspace.textDocuments) {
      if (pageKind(document.uri) !== 'plan') continue;
      void this.rescued.update(document.uri.toString(), document.getText());
    }
  }

  /** Opening a page gives a new server its text. */
  async handOver(): Promise<void> {
    await this.server.ready();
    for (const uri of this.rescued.keys().filter((key) => key.startsWith('plan:'))) {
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
