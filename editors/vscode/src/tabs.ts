// The plan's tab, and finding and closing the others.

import * as vscode from 'vscode';
import { isSame, openDocument, pageKind } from './uris';

const { tabGroups } = vscode.window;

/** How much of the user's attention something may take as it opens. */
export type Entrance = 'focused' | 'shown' | 'behind';

export const allTabs = () => tabGroups.all.flatMap(({ tabs }) => tabs);

/** For a diff, its right side. */
export function uriOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return tab.input.modified;
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

export const tabsOf = (uri: vscode.Uri) => allTabs().filter((tab) => isSame(uriOf(tab), uri));

export const inView = (uri: vscode.Uri) => tabsOf(uri).some(({ isActive }) => isActive);

/** Saving first spares the user a question about text that the server has stored. */
export async function closeTabs(pick: (tab: vscode.Tab) => boolean): Promise<void> {
  for (const uri of allTabs().filter(pick).map(uriOf)) {
    const document = uri?.scheme === 'plan' ? openDocument(uri) : undefined;
    if (document?.isDirty) await document.save();
  }
  const tabs = allTabs().filter(pick);
  if (tabs.length > 0) await tabGroups.close(tabs, true);
}

const isPlan = (tab: vscode.Tab) =>
  tab.input instanceof vscode.TabInputText && pageKind(tab.input.uri) === 'plan';

/** So that the plan in sight is the conversation's. */
export const closeOtherPlans = (uri: vscode.Uri) =>
  closeTabs((tab) => isPlan(tab) && !isSame(uriOf(tab), uri));

export async function showPlan(
  uri: vscode.Uri,
  entrance: Entrance,
  selection?: vscode.Range,
): Promise<void> {
  await vscode.commands.executeCommand('vscode.open', uri, {
    viewColumn: allTabs().find(isPlan)?.group.viewColumn,
    preserveFocus: entrance !== 'focused',
    background: entrance === 'behind',
    preview: false,
    selection,
  });
  await closeOtherPlans(uri);
}

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, as each looks at the tabs that the last one left. */
export function inTurn(arrange: () => Promise<void>): Promise<void> {
  const done = queue.then(arrange);
  queue = Promise.allSettled([done]);
  return done;
}
