// The Changes view: the draft's files with their holds, its steps and its checks; or what landed.

import * as path from 'node:path';
import * as vscode from 'vscode';
import { plain } from './messages';
import { changesRequest } from './protocol';
import type { Server } from './server';
import type { Action, Check, StagedFile, StepOutcome } from './status';
import { checkState, stepState } from './words';

const COLORS: Record<string, string> = {
  pass: 'testing.iconPassed',
  error: 'testing.iconFailed',
  warning: 'list.warningForeground',
};
const ACTIONS = { edit: '', create: 'new', move: 'moved', delete: 'deleted' };

export class Row extends vscode.TreeItem {
  /** What `plan.accept` calls it. */
  part?: string | number;

  constructor(label: string, icon: string | undefined, fields: Partial<Row>) {
    super(plain(label));
    const color = icon && COLORS[icon];
    this.iconPath = icon
      ? new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined)
      : vscode.ThemeIcon.File;
    this.tooltip = [label, fields.description].filter(Boolean).join(' ');
    Object.assign(this, fields);
  }
}

function fileRow(file: { path: string; action: Action } & Partial<StagedFile>): Row {
  const folder = path.posix.dirname(file.path).replace(/^\.$/, '');
  const overlaps = file.holds?.some(({ kind }) => kind === 'overlap');
  const command = { title: 'Show', command: 'plan-ls.changesOf', arguments: [file.path] };
  return new Row(path.posix.basename(file.path), file.held ? 'warning' : undefined, {
    description: plain([folder, ACTIONS[file.action], file.held].filter(Boolean).join(' · ')),
    tooltip: [file.path, file.held].filter(Boolean).join('\n'),
    resourceUri: vscode.Uri.from({ scheme: 'plan-file', path: `/${file.path}` }),
    contextValue: file.holds && (overlaps ? 'part overlap' : 'part'),
    part: `./${file.path}`,
    command,
  });
}

function stepRow(outcome: StepOutcome, isStaged: boolean): Row {
  const { icon, words } = stepState(outcome);
  const isPlain = isStaged && outcome.outcome === 'done';
  return new Row(`Step ${outcome.step}`, isPlain ? 'circle-large-outline' : icon, {
    description: isPlain ? '' : plain(words),
    contextValue: isStaged ? 'part' : undefined,
    part: outcome.step,
    command: { title: 'Go to Step', command: 'plan-ls.step', arguments: [outcome.step] },
  });
}

function checkRow(check: Check): Row {
  const { icon, words } = checkState(check);
  const command = { title: 'Show Output', command: 'plan-ls.output', arguments: [check] };
  return new Row(check.command, icon, {
    description: plain(words),
    command: check.output ? command : undefined,
  });
}

export class ChangesTree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView('plan-ls.changeList', { treeDataProvider: this });

  constructor(private readonly server: Server) {}

  refresh(): void {
    const staged = this.server.status?.staged;
    const state = staged?.stale ? 'stale' : staged?.preview ? 'preview' : 'in review';
    this.view.description = staged ? state : 'last applied';
    this.changed.fire();
  }

  getTreeItem = (row: Row) => row;

  async getChildren(): Promise<Row[]> {
    const { status } = this.server;
    if (!status) return [];
    const { staged, checks } = status;
    const files = staged?.files ?? (await this.server.request(changesRequest, { applied: true }));
    const steps = (staged?.outcomes ?? status.steps).map((outcome) =>
      stepRow(outcome, staged?.steps.includes(outcome.step) ?? false),
    );
    return [...files.map(fileRow), ...checks.map(checkRow), ...steps];
  }
}
