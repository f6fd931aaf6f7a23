// Puts the drafted commit message in the source control box, unless the user has written there.

import * as vscode from 'vscode';

/** The part of the built-in Git extension's API that is used here. */
interface Git {
  enabled: boolean;
  getAPI(version: 1): {
    getRepository(uri: vscode.Uri): { inputBox: { value: string } } | null;
  };
}

export function draftCommit(file: vscode.Uri, message: string | null, earlier: string | null) {
  const extension = vscode.extensions.getExtension<Git>('vscode.git');
  if (!extension?.isActive || !extension.exports.enabled) return;
  const box = extension.exports.getAPI(1).getRepository(file)?.inputBox;
  if (box && (box.value === '' || box.value === earlier)) box.value = message ?? '';
}
