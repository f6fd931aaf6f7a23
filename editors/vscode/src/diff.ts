// The diff of the draft, whose right side can be edited, and that of the last change that landed.

import * as path from 'node:path';
import * as vscode from 'vscode';
import { Fault } from './messages';
import { changesRequest, type Change } from './protocol';
import type { Server } from './server';
import type { Status } from './status';
import { allTabs, closeTabs, uriOf } from './tabs';
import { isSame, pageKind, planIdOf } from './uris';
import { dropViews, view, VIEW_SCHEME } from './views';

const TITLES = { draft: 'Plan draft', applied: 'Applied changes' };

/** The stable API has no type for a multi-file diff's tab. */
const isWhole = (tab: vscode.Tab, title: string) => !uriOf(tab) && tab.label.startsWith(title);

function isOfDraft(tab: vscode.Tab): boolean {
  const uri = uriOf(tab);
  const isDeletion = uri?.scheme === VIEW_SCHEME && uri.query === 'deleted';
  return isWhole(tab, TITLES.draft) || pageKind(uri) === 'draft' || isDeletion;
}

const closeWhole = (title: string) => closeTabs((tab) => isWhole(tab, title));

export const draftInView = () => allTabs().some((tab) => tab.isActive && isOfDraft(tab));

export function draftIsActive(): boolean {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  return tab !== undefined && isOfDraft(tab);
}

/** The texts of these tabs did not outlast the reload. */
export function closeRestoredDiffs(): Promise<void> {
  const isOurs = (tab: vscode.Tab) => isOfDraft(tab) || uriOf(tab)?.scheme === VIEW_SCHEME;
  return closeTabs((tab) => !tab.isDirty && (isOurs(tab) || isWhole(tab, TITLES.applied)));
}

function sides({ path, from, before, after, draftUri }: Change, applied: boolean) {
  const draft = draftUri ? vscode.Uri.parse(draftUri) : undefined;
  // VS Code marks a file as renamed if the paths of its sides differ.
  const old = from ?? draft?.path ?? path;
  const left = before === null ? undefined : view(applied ? 'was' : 'before', old, before);
  return [left, draft ?? (after === null ? undefined : view('applied', path, after))];
}

/** The files that the open multi-file diff lists. */
let listed = '';
const listOf = (files: { path: string; action: string; draftUri?: string | null }[]) =>
  JSON.stringify(files.map(({ path, action, draftUri }) => [path, action, draftUri]));

/** All of the draft, or else of the last change. This takes the keyboard. */
export async function showChanges(server: Server): Promise<void> {
  const applied = !server.status?.staged;
  const changes = await server.request(changesRequest, { applied });
  if (changes.length === 0) throw new Fault('There is no draft, and no change has been applied.');
  const title = applied ? TITLES.applied : TITLES.draft;
  await closeWhole(title);
  listed = listOf(changes);
  const rows = changes.map((change) => [vscode.Uri.parse(change.uri), ...sides(change, applied)]);
  await vscode.commands.executeCommand('vscode.changes', title, rows);
}

export async function showFile(
  server: Server,
  name: string,
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  const applied = !server.status?.staged;
  const changes = await server.request(changesRequest, { applied });
  const change = changes.find(({ path }) => path === name);
  if (!change) return;
  const [left = view('none', name, ''), right = view(applied ? 'none' : 'deleted', name, '')] =
    sides(change, applied);
  const title = `${path.posix.basename(name)} (${applied ? 'applied' : 'draft'})`;
  await vscode.commands.executeCommand('vscode.diff', left, right, title, options);
}

/**
 * Brings the draft's tabs up to date, and closes those that no longer fit. If one of those was in
 * sight, it says what that showed.
 */
export async function followDraft(
  server: Server,
  { staged, planId }: Status,
): Promise<'whole' | 'file' | undefined> {
  if (!allTabs().some(isOfDraft)) return undefined;
  const files = staged?.files ?? [];
  const inView = allTabs().find((tab) => tab.isActive && isOfDraft(tab));
  const isLeft = (uri: vscode.Uri) =>
    files.some(({ path, draftUri }) => isSame(uri, draftUri ?? view('deleted', path, '')));
  if (listOf(files) !== listed) await closeWhole(TITLES.draft);
  await closeTabs((tab) => {
    const uri = uriOf(tab);
    if (!uri || !isOfDraft(tab) || isLeft(uri)) return false;
    // Closing would save it, and a formatter would then change another plan's draft.
    return !tab.isDirty || planIdOf(uri) === planId;
  });
  if (!staged) {
    dropViews('before');
    return undefined;
  }
  for (const change of await server.request(changesRequest, {})) sides(change, false);
  if (!inView || allTabs().includes(inView)) return undefined;
  return uriOf(inView) ? 'file' : 'whole';
}
