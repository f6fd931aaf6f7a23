// Lends VS Code's language models, such as Copilot's, to the server. docs/protocol.md has the messages.

import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';

type Content = string | ({ text: string } | { image_url: { url: string } })[];

/** As in Chat Completions. */
interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: Content;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

interface Chat {
  token: number;
  model: string;
  messages: Message[];
  tools: { function: { name: string; description: string; parameters: object } }[];
}

type Part = { text: string } | { call: { id: string; name: string; arguments: object } };

interface Listed {
  id: string;
  maxInputTokens: number;
  images: boolean | null;
}

const listRequest = new lsp.RequestType<object, Listed[], void>('plan/languageModels');
const chatRequest = new lsp.RequestType<Chat, null, void>('plan/chat');
const partNotification = new lsp.NotificationType<{ token: number; part: Part }>('plan/chatPart');
const cancelNotification = new lsp.NotificationType<{ token: number }>('plan/chatCancel');

/** VS Code has this on every model, though only a proposed API declares it. */
interface Capable {
  capabilities?: { supportsToolCalling?: boolean; supportsImageToText?: boolean };
}

const idOf = (model: vscode.LanguageModelChat) => `${model.vendor}/${model.id}`;

async function list(): Promise<Listed[]> {
  const models: (vscode.LanguageModelChat & Capable)[] = await vscode.lm.selectChatModels();
  // Copilot's "auto" picks a model by the user's plan, and so is the one to use unasked.
  const rank = (model: vscode.LanguageModelChat) => (idOf(model) === 'copilot/auto' ? 0 : 1);
  return models
    .filter((model) => model.capabilities?.supportsToolCalling !== false)
    .sort((a, b) => rank(a) - rank(b))
    .map((model) => ({
      id: idOf(model),
      maxInputTokens: model.maxInputTokens,
      images: model.capabilities?.supportsImageToText ?? null,
    }));
}

function parts(content: Content): (vscode.LanguageModelTextPart | vscode.LanguageModelDataPart)[] {
  if (typeof content === 'string') return content ? parts([{ text: content }]) : [];
  return content.map((part) => {
    if ('text' in part) return new vscode.LanguageModelTextPart(part.text);
    const [type = '', data = ''] = part.image_url.url.slice('data:'.length).split(';base64,');
    return vscode.LanguageModelDataPart.image(Buffer.from(data, 'base64'), type);
  });
}

/** The API has no system role, so the instructions go as the user's first message. */
function convert({ role, content, tool_call_id, tool_calls = [] }: Message) {
  if (role === 'assistant') {
    const calls = tool_calls.map(
      ({ id, function: { name, arguments: json } }) =>
        new vscode.LanguageModelToolCallPart(id, name, JSON.parse(json) as object),
    );
    return vscode.LanguageModelChatMessage.Assistant([...parts(content), ...calls]);
  }
  return vscode.LanguageModelChatMessage.User(
    tool_call_id
      ? [new vscode.LanguageModelToolResultPart(tool_call_id, parts(content))]
      : parts(content),
  );
}

async function* reply(chat: Chat, cancel: vscode.CancellationToken): AsyncGenerator<Part> {
  const model = (await vscode.lm.selectChatModels()).find((it) => idOf(it) === chat.model);
  if (!model) throw vscode.LanguageModelError.NotFound();
  const tools = chat.tools.map(({ function: { name, description, parameters } }) => ({
    name,
    description,
    inputSchema: parameters,
  }));
  const justification = 'plan-ls sends it your task and the code that it reads.';
  const messages = chat.messages.map(convert);
  const { stream } = await model.sendRequest(messages, { tools, justification }, cancel);
  for await (const part of stream) {
    // VS Code 1.114 does not pass a cancel on to a provider that has begun.
    if (cancel.isCancellationRequested) return;
    if (part instanceof vscode.LanguageModelTextPart) {
      yield { text: part.value };
    } else if (part instanceof vscode.LanguageModelToolCallPart) {
      yield { call: { id: part.callId, name: part.name, arguments: part.input } };
    }
  }
}

/** Answers the server's requests for models, for as long as `client` runs. */
export function lendModels(client: lsp.LanguageClient): void {
  const running = new Map<number, vscode.CancellationTokenSource>();
  client.onRequest(listRequest, list);
  client.onNotification(cancelNotification, ({ token }) => running.get(token)?.cancel());
  client.onDidChangeState(() => running.forEach((source) => source.cancel()));
  client.onRequest(chatRequest, async (chat) => {
    const { token } = chat;
    const source = new vscode.CancellationTokenSource();
    running.set(token, source);
    try {
      for await (const part of reply(chat, source.token)) {
        await client.sendNotification(partNotification, { token, part });
      }
      return null;
    } catch (error) {
      const code = error instanceof vscode.LanguageModelError ? error.code : undefined;
      const message = error instanceof Error ? error.message : String(error);
      throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, message, { code });
    } finally {
      running.delete(token);
      source.dispose();
    }
  });
}
