// API keys in SecretStorage, each under the name of the variable that the server reads it from.

import * as vscode from 'vscode';
import { plain, tell } from './messages';

export const PROVIDERS = ['Anthropic', 'OpenAI', 'Gemini', 'OpenRouter', 'DeepSeek'];
export const variableOf = (provider: string) => `${provider.toUpperCase()}_API_KEY`;

export async function storedKeys(secrets: vscode.SecretStorage): Promise<NodeJS.ProcessEnv> {
  const keys: NodeJS.ProcessEnv = {};
  for (const variable of await secrets.keys()) keys[variable] = await secrets.get(variable);
  return keys;
}

export async function pickVariable(): Promise<string | undefined> {
  const picked = await vscode.window.showQuickPick(
    [
      ...PROVIDERS.map((label) => ({ label, description: variableOf(label) })),
      { label: 'Another provider…', description: undefined },
    ],
    { title: 'Whose key is it?' },
  );
  if (!picked || picked.description) return picked?.description;
  return vscode.window.showInputBox({
    title: "The name in the provider's api_key_env",
    placeHolder: 'TEAM_API_KEY',
    validateInput: (name) => (/^[A-Z_]\w*$/i.test(name) ? null : 'Use letters, digits and _.'),
  });
}

/** Empty if the user gave none, and `undefined` if they backed out. */
export async function askForKey(variable: string, ifNone = ''): Promise<string | undefined> {
  const key = await vscode.window.showInputBox({
    title: plain(variable),
    prompt: `Paste the key. It is kept in VS Code's secret storage. ${ifNone}`.trim(),
    password: true,
    ignoreFocusOut: true,
  });
  return key?.trim();
}

export async function removeKey(secrets: vscode.SecretStorage): Promise<void> {
  const variables = await secrets.keys();
  if (variables.length === 0) {
    tell('info', 'No key is stored.');
    return;
  }
  const variable = await vscode.window.showQuickPick(variables, { title: 'Remove which key?' });
  if (variable) await secrets.delete(variable);
}
