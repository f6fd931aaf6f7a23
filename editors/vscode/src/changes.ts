// Change sets: the multi-file diff of one that waits, and saving one that has landed.

import * as vscode from 'vscode';
import { codeColumn, inView } from './layout';
import { Fault, setContext, tell } from './messages';
import { openDocument } from './pages';
import { changesRequest, type AppliedFile } from './protocol';
import type { Server } from './server';
import { setting } from './settings';
import { newViews } from './views';

const { tabGroups } = vscode.window;
const TITLES = { preview: 'Plan preview', review: 'Plan review' };

/** The stable API has no type for a multi-file diff's tab. */
function isOurDiff(tab: vscode.Tab | undefined): boolean {
  const titled = Object.values(TITLES).some((title) => tab?.label.startsWith(title));
  return titled && !(tab?.input instanceof vscode.TabInputText);
}

const diffTabs = () => tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOurDiff);

export function watchDiff(): vscode.Disposable {
  return tabGroups.onDidChangeTabs(() => {
    setContext(
      'changesInView',
      tabGroups.all.some(({ activeTab }) => isOurDiff(activeTab)),
    );
  });
}

export async function closeDiff(): Promise<void> {
  const tabs = diffTabs();
  if (tabs.length > 0) await tabGroups.close(tabs, true);
}

export async function showDiff(server: Server): Promise<void> {
  const changes = await server.request(changesRequest, {});
  if (changes.length === 0) throw new Fault('There is no preview or review to show.');
  await closeDiff();
  const view = newViews('diff');
  const resources = changes.map(({ uri, path, from, before, after }) => [
    vscode.Uri.parse(uri),
    before === null ? undefined : view(from ?? path, before),
    after === null ? undefined : view(path, after),
  ]);
  const title = server.status?.staged?.preview ? TITLES.preview : TITLES.review;
  // `vscode.changes` takes no column.
  if (tabGroups.activeTabGroup.viewColumn !== codeColumn()) {
    await vscode.commands.executeCommand('workbench.action.focusFirstEditorGroup');
  }
  await vscode.commands.executeCommand('vscode.changes', title, resources);
}

/**
 * A formatter would make changes that no diff showed, and that undo would take for the user's.
 * Only the active editor can be saved without one. In any other document nobody is typing, so the
 * text is written again if saving changed it, and VS Code reloads that.
 */
async function saveAsItIs(document: vscode.TextDocument): Promise<boolean> {
  const isActive = () => vscode.window.activeTextEditor?.document === document;
  if (isActive()) {
    await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
    if (!document.isDirty) return true;
  }
  const text = document.getText();
  let attended = isActive();
  const watch = vscode.window.onDidChangeActiveTextEditor(() => (attended ||= isActive()));
  try {
    if (!(await document.save())) return false;
  } finally {
    watch.dispose();
  }
  if (!attended && !document.isDirty && document.getText() !== text) {
    const bytes = await vscode.workspace.encode(text, { encoding: document.encoding });
    await vscode.workspace.fs.writeFile(document.uri, bytes);
  }
  return true;
}

/** With `reveal`, the first change is shown unless a changed file is in view. */
export async function landed(files: AppliedFile[], reveal: boolean): Promise<void> {
  const kept = files
    .filter(({ action }) => action !== 'delete')
    .map((file) => ({ ...file, uri: vscode.Uri.parse(file.uri) }));

  const unsaved = [];
  for (const { uri, clean } of kept) {
    const document = openDocument(uri);
    if (clean && setting('saveAfterApply') && document?.isDirty && !(await saveAsItIs(document))) {
      unsaved.push(vscode.workspace.asRelativePath(uri));
    }
  }
  if (unsaved.length > 0) tell('warning', `Could not save ${unsaved.join(', ')}.`);

  const [first] = kept;
  if (reveal && first && !kept.some(({ uri }) => inView(uri))) {
    const selection = new vscode.Range(first.line, 0, first.line, 0);
    const options = { viewColumn: codeColumn(), selection, preserveFocus: true };
    await vscode.window.showTextDocument(first.uri, options);
  }
}
