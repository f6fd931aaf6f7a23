// Notifications, with the server's command names put as the palette has them.

import * as vscode from 'vscode';
import { contributes } from '../package.json';

/** Each button's title, with the command that it runs and that command's arguments. */
export type Buttons = Record<string, [string, ...unknown[]]>;

export const SHOW_LOG: Buttons = { 'Show Log': ['plan-ls.log'] };

/** A failure that the user can mend. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly buttons: Buttons = {},
  ) {
    super(message);
  }
}

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};
export type Level = keyof typeof SHOW;

/** VS Code would turn `[…](…)` into a link that can run a command, and `$(…)` into an icon. */
export function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replaceAll('](', '] (').replaceAll('$(', '$ (');
}

export function reword(message: string): string {
  return plain(message).replace(
    /(?<![\w./-])`?plan\.([a-z]+)`?(?![\w/-]|\.\w)/g,
    (whole, name: string) => {
      const known = contributes.commands.find(({ command }) => command === `plan-ls.${name}`);
      return known ? `"Plan: ${known.title}"` : whole;
    },
  );
}

export function tell(level: Level, message: string, buttons: Buttons = {}): void {
  if (level === 'error' && message.includes('_API_KEY')) {
    buttons = { 'Set API Key': ['plan-ls.setKey'], ...buttons };
  }
  if (/\bplan\.fix\b/.test(message)) buttons = { Fix: ['plan-ls.fix'], ...buttons };
  void SHOW[level](reword(message), ...Object.keys(buttons)).then((picked) => {
    const command = picked && buttons[picked];
    return command && vscode.commands.executeCommand(...command);
  });
}

export function report(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  tell('error', message, error instanceof Fault ? error.buttons : {});
}

export function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', `plan-ls.${name}`, value);
}
