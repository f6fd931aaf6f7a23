// API keys in SecretStorage, each under the name of the variable that the server reads it from.

import * as vscode from 'vscode';
import { tell } from './messages';

const PROVIDERS = ['Anthropic', 'OpenAI', 'Gemini', 'OpenRouter', 'DeepSeek'];

export async function storedKeys(secrets: vscode.SecretStorage): Promise<NodeJS.ProcessEnv> {
  const keys: NodeJS.ProcessEnv = {};
  for (const variable of await secrets.keys()) keys[variable] = await secrets.get(variable);
  return keys;
}

async function pickVariable(): Promise<string | undefined> {
  const picked = await vscode.window.showQuickPick(
    [
      ...PROVIDERS.map((label) => ({ label, description: `${label.toUpperCase()}_API_KEY` })),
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

export async function setKey(secrets: vscode.SecretStorage): Promise<void> {
  const variable = await pickVariable();
  if (!variable) return;
  const key = await vscode.window.showInputBox({
    title: variable,
    prompt: "Paste the key. It is kept in VS Code's secret storage.",
    password: true,
    ignoreFocusOut: true,
  });
  if (!key?.trim()) return;
  await secrets.store(variable, key.trim());
  tell('info', `Stored ${variable}.`);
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
