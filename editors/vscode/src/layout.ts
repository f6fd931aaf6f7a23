// The column beside the code: the plan above, the conversation below.

import * as vscode from 'vscode';
import { openDocument, pageKind, planIdOf, type PageKind } from './pages';

const { tabGroups } = vscode.window;
const END = new vscode.Range(2 ** 30, 0, 2 ** 30, 0);
const PLAN_SHARE = 0.66;
const EMPTY_PLAN_SHARE = 0.18;

/** What `vscode.getEditorLayout` gives. Orientation 0 puts groups side by side. */
interface Grid {
  orientation?: number;
  size?: number;
  groups?: Grid[];
}

function uriOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

function tabsOf(kind: PageKind): vscode.Tab[] {
  return tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => pageKind(uriOf(tab)) === kind);
}

const holdsOnlyPages = ({ tabs }: vscode.TabGroup) =>
  tabs.length > 0 && tabs.every((tab) => pageKind(uriOf(tab)));

export function codeColumn(): vscode.ViewColumn {
  const groups = [tabGroups.activeTabGroup, ...tabGroups.all];
  return groups.find((group) => !holdsOnlyPages(group))?.viewColumn ?? vscode.ViewColumn.One;
}

export function inView(uri: vscode.Uri): boolean {
  return tabGroups.all.some(({ activeTab }) => uriOf(activeTab)?.toString() === uri.toString());
}

export function conversationIsOpen(): boolean {
  return tabsOf('conversation').length > 0;
}

/** Saving first spares the user a question about text that is already stored. */
async function close(tabs: vscode.Tab[]): Promise<void> {
  for (const uri of tabs.filter((tab) => tab.isDirty).map(uriOf)) {
    if (uri) await openDocument(uri)?.save();
  }
  if (tabs.length > 0) await tabGroups.close(tabs, true);
}

/** The plan's share of its column, as it was last set here. */
let share = PLAN_SHARE;

/** Makes an empty group under the plan, if that is the last column. */
async function splitUnderPlan(): Promise<void> {
  if (tabsOf('plan')[0]?.group.viewColumn !== tabGroups.all.length) return;
  const grid = await vscode.commands.executeCommand<Grid>('vscode.getEditorLayout');
  const last = grid.groups?.at(-1);
  if (grid.orientation === 0 && last && !last.groups) {
    await divide(grid, last, wantedShare());
  }
}

async function divide(grid: Grid, column: Grid, planShare: number): Promise<void> {
  share = planShare;
  column.groups = [{ size: share }, { size: 1 - share }];
  await vscode.commands.executeCommand('vscode.setEditorLayout', grid);
}

/** An empty plan leaves its room to the conversation, where an answer or a review is read. */
function wantedShare(): number {
  const uri = uriOf(tabsOf('plan')[0]);
  return uri && openDocument(uri)?.getText().trim() === '' ? EMPTY_PLAN_SHARE : PLAN_SHARE;
}

/** The user's own sizes last until the plan gets or loses its text. */
async function balance(): Promise<void> {
  const [plan, conversation] = [tabsOf('plan')[0], tabsOf('conversation')[0]];
  const count = tabGroups.all.length;
  const stacked = plan?.group.viewColumn === count - 1 && conversation?.group.viewColumn === count;
  if (!stacked || wantedShare() === share) return;
  const grid = await vscode.commands.executeCommand<Grid>('vscode.getEditorLayout');
  const last = grid.groups?.at(-1);
  if (grid.orientation !== 0 || last?.groups?.length !== 2) return;
  await divide(grid, last, wantedShare());
  for (const editor of vscode.window.visibleTextEditors) {
    if (
      pageKind(editor.document.uri) === 'conversation' &&
      editor !== vscode.window.activeTextEditor
    )
      editor.revealRange(editor.document.validateRange(END));
  }
}

async function place(uri: vscode.Uri, focus: boolean, selection?: vscode.Range): Promise<void> {
  const kind = pageKind(uri);
  if (kind === 'conversation') selection ??= END;
  const options = { preserveFocus: !focus, preview: false, selection };
  if (kind !== 'plan' && kind !== 'conversation') {
    await vscode.window.showTextDocument(uri, { ...options, viewColumn: codeColumn() });
    return;
  }

  let viewColumn = tabsOf(kind)[0]?.group.viewColumn;
  // A new group can only be added last, so a lone conversation makes way for the plan.
  const displaced = kind === 'plan' && !viewColumn ? tabsOf('conversation') : [];
  const conversation = uriOf(displaced[0]);
  await close(displaced);
  if (!viewColumn) {
    viewColumn = tabGroups.all.length + 1;
    if (kind === 'conversation') await splitUnderPlan();
  }
  await vscode.window.showTextDocument(uri, { ...options, viewColumn });
  await close(tabsOf(kind).filter((tab) => uriOf(tab)?.toString() !== uri.toString()));
  if (conversation && planIdOf(conversation) === planIdOf(uri)) {
    await place(conversation, false);
  }
  await balance();
}

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, as each looks at the groups that the last one left. */
function inTurn(arrange: () => Promise<void>): Promise<void> {
  const done = queue.then(arrange);
  queue = Promise.allSettled([done]);
  return done;
}

export function showPage(uri: vscode.Uri, focus: boolean, selection?: vscode.Range): Promise<void> {
  return inTurn(() => place(uri, focus, selection));
}

/** Waits for the pages that are being opened, which may yet take the focus. */
export async function settled(): Promise<void> {
  for (let last; last !== queue;) await (last = queue);
}

export function keepLayout(): vscode.Disposable {
  const locked = new WeakSet<vscode.TabGroup>();
  return vscode.Disposable.from(
    // In a locked group, links and the explorer open files beside the plan and not over it.
    // Only the active group can be locked, and one that the user unlocks stays so.
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      const group = tabGroups.activeTabGroup;
      const ours = editor?.viewColumn === group.viewColumn && holdsOnlyPages(group);
      if (ours && group.viewColumn > vscode.ViewColumn.One && !locked.has(group)) {
        locked.add(group);
        void vscode.commands.executeCommand('workbench.action.lockEditorGroup');
      }
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change] }) => {
      if (pageKind(document.uri) === 'plan') void inTurn(balance);
      if (!change || pageKind(document.uri) !== 'conversation') return;
      for (const editor of vscode.window.visibleTextEditors) {
        const reading =
          editor === vscode.window.activeTextEditor &&
          editor.selection.end.isBefore(change.range.start);
        if (editor.document === document && !reading)
          editor.revealRange(document.validateRange(END));
      }
    }),
  );
}
