// A language model for VS Code that replies as script.json in the home folder says, and writes what
// it was asked beside that.

const fs = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const vscode = require('vscode');

const note = (entry) =>
  fs.appendFileSync(join(homedir(), 'heard.jsonl'), `${JSON.stringify(entry)}\n`);

function describe(part) {
  if (part instanceof vscode.LanguageModelTextPart) return { text: part.value };
  if (part instanceof vscode.LanguageModelToolCallPart) return { call: part.callId };
  if (part instanceof vscode.LanguageModelDataPart) {
    return { image: part.mimeType, bytes: part.data.length };
  }
  return { result: part.callId, content: part.content.map(describe) };
}

let asked = 0;

const provider = {
  provideLanguageModelChatInformation: () => [
    {
      id: 'scripted',
      name: 'Scripted',
      family: 'scripted',
      version: '1',
      maxInputTokens: 100_000,
      maxOutputTokens: 10_000,
      capabilities: { toolCalling: true, imageInput: true },
    },
  ],
  provideTokenCount: async () => 1,
  async provideLanguageModelChatResponse(_model, messages, { tools }, progress) {
    const turn = JSON.parse(fs.readFileSync(join(homedir(), 'script.json'), 'utf8'))[asked++];
    note({
      tools: tools.map((tool) => tool.name),
      parts: messages.flatMap((message) => message.content.map(describe)),
    });
    if (turn.blocked) throw vscode.LanguageModelError.Blocked(turn.blocked);
    if (turn.silence) await new Promise(() => {});
    if (turn.text) progress.report(new vscode.LanguageModelTextPart(turn.text));
    if (turn.call) {
      progress.report(new vscode.LanguageModelToolCallPart(`call${asked}`, ...turn.call));
    }
  },
};

exports.activate = () => vscode.lm.registerLanguageModelChatProvider('test', provider);
