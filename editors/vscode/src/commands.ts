// The palette's commands: each asks for what it needs, and forwards.

import * as vscode from 'vscode';
import { ResponseError } from 'vscode-languageclient/node';
import { answer } from './asking';
import { selectedCode } from './attention';
import { showDiff } from './changes';
import { forward, type Link } from './forward';
import { Fault, plain } from './messages';
import { pageKind, planIdOf } from './pages';
import { asShown, historyRequest, type Mode, type Status } from './protocol';
import { MODES } from './statusBar';

/** A button in a title bar passes its editor's URI. */
export type Command = (target?: unknown) => unknown;

const NEXT_MODE = { plan: 'pair', pair: 'execute', execute: 'plan' } as const;

function input(title: string, prompt: string, placeHolder?: string) {
  return vscode.window.showInputBox({
    title,
    prompt: plain(prompt),
    placeHolder,
    ignoreFocusOut: true,
  });
}

/** A command given on a plan's page is refused if that is not the current plan. */
function onPage(target: unknown): object {
  const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
  const kind = pageKind(uri);
  return uri && (kind === 'plan' || kind === 'conversation') ? { planId: planIdOf(uri) } : {};
}

async function pickMode(title: string, modes: Mode[]): Promise<Mode | undefined> {
  const items = modes.map((mode) => ({ ...MODES[mode], mode }));
  return (await vscode.window.showQuickPick(items, { title }))?.mode;
}

async function pickPart(title: string, { staged }: Status): Promise<string | number | undefined> {
  const items = [
    { label: 'All changes', part: 'all' },
    ...(staged?.steps ?? []).map((step) => ({ label: `Step ${step}`, part: step })),
    ...(staged?.files ?? []).map(({ path, action, held }) => ({
      label: plain(path),
      description: action,
      detail: held ? plain(held) : undefined,
      part: path,
    })),
  ];
  return (await vscode.window.showQuickPick(items, { title }))?.part;
}

export function planCommands(link: Link): Record<string, Command> {
  const { server, attention } = link;
  const run = (name: string, ...args: unknown[]) => forward(link, `plan.${name}`, args);
  const status = () => server.execute('plan.status');

  /** The same server commands answer a consent, which has to be shown first. */
  async function review(): Promise<Status> {
    const now = await status();
    if (now.phase !== 'review') throw new Fault('No change set waits in review.');
    return now;
  }

  async function switchMode(from: Mode, to: Mode): Promise<void> {
    if (to === 'plan') await run('enter');
    else await run(from === 'plan' ? 'leave' : 'mode', to);
  }

  /** An empty answer is passed as `null`, which leaves the choice to the server. */
  const asking = (name: string, title: string, prompt: string) => async (target: unknown) => {
    const guard = onPage(target);
    const text = await input(title, prompt);
    if (text !== undefined) await run(name, text.trim() || null, guard);
  };

  return {
    async enter() {
      const code = selectedCode();
      await server.ready();
      const prompt = code
        ? `It will be about ${code.name}.`
        : 'With no task, the current plan opens.';
      const task = await input('New Plan', prompt, 'What should be planned?');
      if (task !== undefined) await run('enter', task, code?.argument ?? {});
    },
    async do() {
      const code = selectedCode();
      await server.ready();
      const prompt = `It is made without a plan${code ? `, to ${code.name}` : ''}.`;
      const text = await input('Make a Small Change', prompt, 'What should change?');
      if (text?.trim()) await run('do', text, code?.argument ?? {});
    },
    async send(target) {
      const [guard, code] = [onPage(target), selectedCode()];
      if ('planId' in guard) {
        try {
          await run('send', guard);
          return;
        } catch (error) {
          if (!(error instanceof ResponseError && error.message.includes('nothing to send')))
            throw error;
        }
      }
      await server.ready();
      const text = await input('Send', "The plan's >> notes go with it.", 'Your message');
      if (text !== undefined) await run('send', text, { ...code?.argument, ...guard });
    },
    answer: () => answer(link),
    exit: (target) => run('exit', onPage(target)),
    async exitWith(target) {
      const guard = { ...asShown(await status()), ...onPage(target) };
      const mode = await pickMode('Build in which mode?', ['execute', 'pair']);
      const steps =
        mode &&
        (await input('Which steps?', 'With none, all that are not done.', '1-3, or phase 2'));
      if (steps !== undefined) await run('exit', mode, steps, guard);
    },
    preview: (target) => run('preview', onPage(target)),
    accept: async () => run('accept', 'all', asShown(await review())),
    reject: async () => run('reject', 'all', asShown(await review())),
    async acceptPart() {
      const shown = await review();
      const part = await pickPart('Accept', shown);
      if (part !== undefined) await run('accept', part, asShown(shown));
    },
    async rejectPart() {
      const shown = await review();
      const part = await pickPart('Reject', shown);
      const reason =
        part === undefined
          ? part
          : await input('Why?', 'A reason goes to the model. It is optional.');
      if (reason !== undefined) await run('reject', part, reason, asShown(shown));
    },
    async mode() {
      const { mode } = await status();
      const next = await pickMode('Switch Mode', ['plan', 'pair', 'execute']);
      if (next) await switchMode(mode, next);
    },
    async cycle() {
      const { mode } = await status();
      attention.keepFocus();
      await switchMode(mode, NEXT_MODE[mode]);
    },
    leave: () => run('leave'),
    clear: (target) => run('clear', onPage(target)),
    undo: () => run('undo'),
    verify: (target) => run('verify', onPage(target)),
    fix: () => run('fix'),
    revoke: () => run('revoke'),
    cancel: () => run('cancel'),
    show: () => run('show'),
    conversation: () => run('show', 'conversation'),
    changes: () => showDiff(server),
    fork: () => run('fork'),
    async step() {
      const number = await input('Go to Step', "The step's number.");
      if (number) await run('step', number);
    },
    diff: asking(
      'diff',
      'Compare Revisions',
      "A revision's number. With none, what the last one changed.",
    ),
    restore: asking(
      'restore',
      'Restore Revision',
      "A revision's number. With none, the one before the last.",
    ),
    export: asking(
      'export',
      'Export',
      'A file or folder of the workspace. With none, a name is chosen.',
    ),
    async history() {
      const items = (await server.request(historyRequest, {})).map((plan) => ({
        label: plain(plan.title),
        description: new Date(plan.updated).toLocaleString(vscode.env.language, {
          dateStyle: 'medium',
          timeStyle: 'short',
        }),
        detail: plain(plan.snippet),
        id: plan.id,
      }));
      if (items.length === 0)
        throw new Fault('This workspace has no plans yet.', { 'New Plan': ['plan-ls.enter'] });
      const picked = await vscode.window.showQuickPick(items, {
        title: 'Resume a plan',
        matchOnDetail: true,
      });
      if (picked) await run('resume', picked.id);
    },
    resume: () => run('resume', vscode.window.activeTextEditor?.document.uri.toString()),
    async profile() {
      const { profile, profiles } = await status();
      const items = [...profiles, null].map((name) => ({
        label: plain(name ?? 'No profile'),
        description: name === profile ? 'current' : undefined,
        name,
      }));
      const picked = await vscode.window.showQuickPick(items, { title: 'Switch Profile' });
      if (picked) await run('profile', picked.name);
    },
  };
}

/** A code action, lens or key binding gives a server command whole. Some have a native view here. */
export function serverCommand(link: Link, name: string, args: unknown[]): unknown {
  if (name === 'plan.show' && args[0] === 'diff') return showDiff(link.server);
  if (name === 'plan.history' && args.length === 0)
    return vscode.commands.executeCommand('plan-ls.history');
  if (name === 'plan.send' && args.length === 0)
    return vscode.commands.executeCommand('plan-ls.send');
  // An action's title is cut short, so it cannot stand for all of a consent's details.
  if (name === 'plan.accept' && link.server.status?.consent) return answer(link);
  return forward(link, name, args);
}
