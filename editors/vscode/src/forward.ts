// Sends a command to the server, with what the editor knows.

import * as vscode from 'vscode';
import type { Attention } from './attention';
import { contextNotification, refusalIn } from './protocol';
import type { Server } from './server';
import type { Status } from './status';

const DOUBLE_CLICK_MS = 2000;
/** How a command is refused when it has just been carried out. */
const DONE_ALREADY = ['busy', 'outdated', 'in_review', 'already_built', 'nothing_in_review'];

export interface Link {
  server: Server;
  attention: Attention;
  /** Settles once a new server has the plan that the user had before. */
  recovered?: Promise<void>;
  /** Settles once what has landed is saved. */
  saved?: Promise<unknown>;
  /** The last command given at rest: the one that any work in hand is for. */
  awaited?: string;
}

let last: { name: string; time: number; refused?: boolean } | undefined;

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

/** Typing changes the status without a notification. */
export async function freshStatus(link: Link): Promise<Status> {
  await link.server.ready();
  await link.recovered;
  return link.server.execute('plan.status');
}

/** `undefined` if the command was dropped. */
export async function forward(
  link: Link,
  name: string,
  args: unknown[] = [],
): Promise<Status | undefined> {
  const { server, attention } = link;
  const [earlier, own] = [last, { name, time: Date.now(), refused: false }];
  last = own;
  const client = await server.ready();
  await link.recovered;
  await link.saved;
  await client.sendNotification(contextNotification, attention.context(client));
  if (['idle', 'review'].includes(server.status?.phase ?? '')) link.awaited = name;
  try {
    return await server.execute(name, args);
  } catch (error) {
    own.refused = true;
    const { code = '', unsaved = [] } = refusalIn(error) ?? {};
    const isRepeat =
      earlier?.name === name && !earlier.refused && own.time - earlier.time < DOUBLE_CLICK_MS;
    if (isRepeat && DONE_ALREADY.includes(code)) return undefined;
    if (unsaved.length === 0) throw error;
    const files = unsaved.map((uri) => vscode.Uri.parse(uri));
    return (await savedByChoice(files)) ? server.execute(name, args) : undefined;
  }
}
