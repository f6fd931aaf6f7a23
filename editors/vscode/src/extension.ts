// Wires the extension together. It draws and forwards; the logic is in the server.

import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import { Attention } from './attention';
import { landed, watchDiff } from './changes';
import { planCommands, serverCommand, type Command } from './commands';
import type { Link } from './forward';
import { removeKey, setKey } from './keys';
import { codeColumn, keepLayout, showPage } from './layout';
import { report } from './messages';
import { Pages } from './pages';
import { launch } from './program';
import { announce, react } from './reactions';
import { Server } from './server';
import { drawStatus } from './statusBar';
import { newViews, provideViews } from './views';

let running: Server | undefined;

async function obey(attention: Attention, work: () => unknown): Promise<unknown> {
  attention.commanded();
  try {
    return await work();
  } catch (error) {
    report(error);
    return undefined;
  }
}

async function checkSetup(extension: vscode.ExtensionContext): Promise<void> {
  const doctor = await launch(extension, 'doctor');
  const output = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Checking the setup' },
    () => Promise.all([text(doctor.stdout), text(doctor.stderr)]),
  );
  const document = newViews('doctor')('setup.plan-ls.txt', output.join(''));
  await vscode.window.showTextDocument(document, { viewColumn: codeColumn() });
}

/** A new server takes the first plan it hears of as current, which may be one whose tab is closed. */
async function recover(
  { server, attention }: Link,
  pages: Pages,
  lastPlan?: string,
): Promise<void> {
  await pages.handOver();
  const { planId } = await server.execute('plan.status');
  if (lastPlan && planId && planId !== lastPlan) {
    attention.keepFocus();
    await server.execute('plan.resume', [lastPlan]);
  }
}

export function activate(extension: vscode.ExtensionContext): void {
  const { secrets, subscriptions } = extension;
  const item = vscode.window.createStatusBarItem('mode', vscode.StatusBarAlignment.Left, 1);
  const attention = new Attention(subscriptions);
  let lastPlan: string | undefined;
  const server: Server = new Server(extension, {
    status(now, before) {
      drawStatus(item, now);
      if (!now) lastPlan = before?.planId ?? lastPlan;
      else if (!before) recover(link, pages, lastPlan).catch(report);
      react(link, now, before).catch(report);
    },
    applied: (files) => void landed(files, !attention.typing).catch(report),
    command: (name, args) => obey(attention, () => serverCommand(link, name, args)),
    show: (uri, selection) => showPage(uri, !attention.typing, selection),
    message: (level, message) => announce(link, level, message),
    crashed: () => pages.rescue(),
  });
  const link: Link = { server, attention };
  const pages = new Pages(server, extension.workspaceState);

  const commands: Record<string, Command> = {
    ...planCommands(link),
    setKey: () => setKey(secrets),
    removeKey: () => removeKey(secrets),
    doctor: () => checkSetup(extension),
    restart: () => server.restart(),
    log: () => server.log.show(),
    walkthrough: () =>
      vscode.commands.executeCommand(
        'workbench.action.openWalkthrough',
        `${extension.extension.id}#start`,
      ),
  };
  subscriptions.push(
    item,
    keepLayout(),
    watchDiff(),
    provideViews(),
    vscode.workspace.registerFileSystemProvider('plan', pages, { isCaseSensitive: true }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.autostart()),
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`plan-ls.${name}`, (target) =>
        obey(attention, () => command(target)),
      ),
    ),
  );
  running = server;
  drawStatus(item, undefined);
  server.autostart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
