// Sends a command to the server, with what the editor knows.

import * as vscode from 'vscode';
import { ResponseError } from 'vscode-languageclient/node';
import type { Attention } from './attention';
import { contextNotification, type Status } from './protocol';
import type { Server } from './server';

export interface Link {
  server: Server;
  attention: Attention;
  /** The last command given at rest: the one that any work in hand is for. */
  awaited?: string;
}

function unsavedIn(error: unknown): vscode.Uri[] {
  const data =
    error instanceof ResponseError ? (error.data as { unsaved?: string[] } | undefined) : undefined;
  return (data?.unsaved ?? []).map((uri) => vscode.Uri.parse(uri));
}

async function savedByChoice(files: vscode.Uri[]): Promise<boolean> {
  const detail = files.map((uri) => vscode.workspace.asRelativePath(uri)).join('\n');
  const message = 'These files must be saved first.';
  if (
    !(await vscode.window.showWarningMessage(message, { modal: true, detail }, 'Save and Continue'))
  ) {
    return false;
  }
  for (const uri of files) await (await vscode.workspace.openTextDocument(uri)).save();
  return true;
}

export async function forward(
  link: Link,
  name: string,
  args: unknown[] = [],
): Promise<Status | undefined> {
  const { server, attention } = link;
  const client = await server.ready();
  await client.sendNotification(contextNotification, attention.context(client));
  if (['idle', 'review'].includes(server.status?.phase ?? '')) link.awaited = name;
  try {
    return await server.execute(name, args);
  } catch (error) {
    const unsaved = unsavedIn(error);
    if (unsaved.length === 0) throw error;
    return (await savedByChoice(unsaved)) ? server.execute(name, args) : undefined;
  }
}
