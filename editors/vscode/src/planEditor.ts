// What makes the plan's editor behave: it opens once there is something to read, a revision is one
// undo step, there is no saving to think of, and a plan that is closed has no problems.

import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import type { Attention } from './attention';
import type { Status } from './status';
import { closeOtherPlans, inTurn, showPlan, tabsOf } from './tabs';
import { isSame, pageKind } from './uris';

const SAVE_DELAY_MS = 200;

export class PlanEditor {
  /** The document as the server's last edit left it, while more of that revision may come. */
  private streamed: { document: vscode.TextDocument; version: number } | undefined;
  /** A plan that is to be shown once it has text. Until then the code stays in sight. */
  private empty: vscode.Uri | undefined;
  private working = false;
  private saving: Thenable<unknown> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly problems = new Map<string, () => void>();

  constructor(
    private readonly attention: Attention,
    subscriptions: vscode.Disposable[],
  ) {
    subscriptions.push(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (pageKind(document.uri) === 'plan') this.saveSoon();
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if (opened.length + closed.length > 0) this.problems.forEach((show) => show());
      }),
    );
  }

  show(uri: vscode.Uri, selection?: vscode.Range): Promise<void> {
    return inTurn(async () => {
      const isEmpty = (await vscode.workspace.openTextDocument(uri)).getText().trim() === '';
      this.empty = isEmpty ? uri : undefined;
      await (isEmpty ? closeOtherPlans(uri) : showPlan(uri, this.attention.entrance, selection));
    });
  }

  private showIfAwaited(uri: string | null): Promise<void> {
    return inTurn(async () => {
      const { empty, attention } = this;
      if (!empty || !isSame(empty, uri)) return;
      this.empty = undefined;
      await showPlan(empty, attention.entrance === 'behind' ? 'behind' : 'shown');
    });
  }

  async follow(status: Status | undefined): Promise<void> {
    this.working = status?.phase === 'working';
    if (!this.working) {
      this.streamed = undefined;
      this.saveSoon();
    }
    if (status?.plan.trim()) await this.showIfAwaited(status.planUri);
  }

  /** Saving ends an undo step, so VS Code's auto save would cut a revision into many. */
  private saveSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      for (const document of vscode.workspace.textDocuments) {
        const isPlan = pageKind(document.uri) === 'plan';
        if (isPlan && document.isDirty && !this.isStreaming(document)) {
          this.saving = document.save().then(undefined, () => false);
        }
      }
    }, SAVE_DELAY_MS);
  }

  private isStreaming(document: vscode.TextDocument): boolean {
    return this.streamed?.document === document && this.streamed.version === document.version;
  }

  /** A workspace edit is always an undo step of its own. `undefined` leaves the edit to that. */
  async apply({ documentChanges = [] }: lsp.WorkspaceEdit): Promise<boolean | undefined> {
    const [change, ...others] = documentChanges;
    if (!change || others.length > 0 || !lsp.TextDocumentEdit.is(change)) return undefined;
    const { uri, version } = change.textDocument;
    if (this.empty) await this.showIfAwaited(uri);
    const editor = vscode.window.visibleTextEditors.find(
      ({ document }) => pageKind(document.uri) === 'plan' && isSame(document.uri, uri),
    );
    if (!editor) return undefined;
    await this.saving;
    clearTimeout(this.timer);
    const { document, selection } = editor;
    const before = document.version;
    if (version !== null && version !== before) return false;
    const applied = await editor.edit(
      (builder) => {
        for (const { range, newText } of change.edits as lsp.TextEdit[]) {
          const { start, end } = range;
          const old = new vscode.Range(start.line, start.character, end.line, end.character);
          builder.replace(old, newText);
        }
      },
      { undoStopBefore: !this.isStreaming(document), undoStopAfter: false },
    );
    if (applied && this.working) this.streamed = { document, version: before + 1 };
    this.saveSoon();
    // A cursor at the edge of an edit grows into a selection, which the next key would replace.
    if (selection.isEmpty && !editor.selection.isEmpty) {
      editor.selection = new vscode.Selection(editor.selection.start, editor.selection.start);
    }
    return applied;
  }

  /** VS Code keeps a document open for minutes after its tab has closed. */
  showProblems(uri: vscode.Uri, found: vscode.Diagnostic[], next: lsp.HandleDiagnosticsSignature) {
    const show = () => next(uri, tabsOf(uri).length > 0 ? found : []);
    if (found.length > 0) this.problems.set(uri.toString(), show);
    else this.problems.delete(uri.toString());
    show();
  }
}
