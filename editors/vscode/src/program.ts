// Finds the server's program, and starts it.

import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import * as path from 'node:path';
import * as vscode from 'vscode';
import { storedKeys } from './keys';
import { Fault } from './messages';
import { machineEnvironment, openSetting, pathSetting } from './settings';

const NAME = process.platform === 'win32' ? 'plan-ls.exe' : 'plan-ls';

/** Only absolute folders are searched: a repository must not choose the program. */
function locate(extension: vscode.ExtensionContext): string {
  const developing = extension.extensionMode === vscode.ExtensionMode.Development;
  const folders = [
    extension.asAbsolutePath(developing ? '../../target/debug' : 'server'),
    ...(process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder)),
  ];
  const file =
    pathSetting('server.path') ?? folders.map((folder) => path.join(folder, NAME)).find(existsSync);
  if (file) return file;
  throw new Fault(
    'The plan-ls program is neither inside this extension nor on PATH. Install it, or set plan-ls.server.path.',
    openSetting('server.path'),
  );
}

/** The keys and the machine-wide settings. */
export async function environment({
  secrets,
}: vscode.ExtensionContext): Promise<NodeJS.ProcessEnv> {
  return { ...(await storedKeys(secrets)), ...machineEnvironment() };
}

export async function launch(
  extension: vscode.ExtensionContext,
  argument: '--stdio' | 'doctor',
): Promise<ChildProcessWithoutNullStreams> {
  if (!vscode.workspace.isTrusted) {
    throw new Fault('plan-ls does not run in Restricted Mode. Trust this folder to use it.', {
      'Manage Trust': ['workbench.trust.manage'],
    });
  }
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file');
  if (!folder && argument === '--stdio') {
    throw new Fault("No folder is open. Open your project's folder, then try again.", {
      'Open Folder': ['vscode.openFolder'],
    });
  }
  const file = locate(extension);
  const env = { ...process.env, ...(await environment(extension)) };
  try {
    const cwd = folder?.uri.fsPath ?? extension.extensionPath;
    const child = spawn(file, [argument], { cwd, env, windowsHide: true });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = code === 'ENOENT' ? 'was not found' : `cannot be run (${String(code)})`;
    throw new Fault(
      `The plan-ls program ${file} ${why}. Fix or clear the setting plan-ls.server.path.`,
      openSetting('server.path'),
    );
  }
}
