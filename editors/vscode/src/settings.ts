// VS Code's settings, in the two forms that the server takes.

import * as os from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';
import { Fault } from './messages';
import type { Buttons } from './words';

/** These are machine-scoped, so no repository can set them. They are read when the server starts. */
export const AT_START = ['server.path', 'configFile', 'providers', 'plan.model', 'build.model'];

/** An empty setting is no setting. */
export function setting(name: string): unknown {
  const value = vscode.workspace.getConfiguration('plan-ls').get(name);
  return value === '' || value === null ? undefined : value;
}

export async function changeSetting(name: string, value: unknown): Promise<void> {
  const settings = vscode.workspace.getConfiguration('plan-ls');
  await settings.update(name, value, vscode.ConfigurationTarget.Global);
}

export function openSetting(name: string): Buttons {
  return { 'Open Settings': ['workbench.action.openSettings', `plan-ls.${name}`] };
}

/** A relative path would let the open folder choose the file. */
export function pathSetting(name: string): string | undefined {
  const value = setting(name);
  if (value === undefined) return undefined;
  const file = typeof value === 'string' ? value.replace(/^~(?=[\\/])/, () => os.homedir()) : '';
  if (!path.isAbsolute(file)) {
    throw new Fault(`The setting plan-ls.${name} must be an absolute path.`, openSetting(name));
  }
  return file;
}

export function machineEnvironment(): Record<string, string> {
  const file = pathSetting('configFile');
  const overrides = {
    providers: setting('providers'),
    plan: { model: setting('plan.model') },
    build: { model: setting('build.model') },
  };
  return { ...(file && { PLAN_LS_CONFIG: file }), PLAN_LS_OVERRIDES: JSON.stringify(overrides) };
}

/** The settings that a repository may set too. */
export function editorSettings(): object {
  const given = (table: Record<string, unknown>) =>
    Object.values(table).some((value) => value !== undefined) ? table : undefined;
  return {
    plan: given({ effort: setting('plan.effort'), directory: setting('plan.directory') }),
    build: given({ effort: setting('build.effort') }),
    secret_patterns: setting('secretPatterns'),
  };
}
