// The model's questions and the server's requests for consent. Dismissing one never means yes.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { forward, type Link } from './forward';
import { codeColumn } from './layout';
import { Fault, plain, reword } from './messages';
import { asShown, type Question, type Status } from './protocol';
import { newViews } from './views';

/** A dialog cuts off or scrolls what is longer than this. */
const DIALOG = { lines: 12, characters: 600 };

let picker: vscode.Disposable | undefined;

/** Takes away the list of a question that is no longer open. */
export function withdrawQuestion(): void {
  picker?.dispose();
}

/** Whatever is typed is offered as an answer of its own. */
function pick({ question, options }: Question, step: number, steps: number) {
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { answer: string }>();
  const items = options.map((answer) => ({ label: plain(answer), answer, alwaysShow: true }));
  const assume = { label: 'Let the model decide', answer: 'proceed', alwaysShow: true };
  list.title = plain(question);
  list.placeholder = 'Pick an answer, or type your own';
  list.items = [...items, assume];
  list.ignoreFocusOut = true;
  if (steps > 1) [list.step, list.totalSteps] = [step, steps];
  list.onDidChangeValue((value) => {
    const own = {
      label: plain(value),
      description: 'Your own answer',
      answer: value.trim(),
      alwaysShow: true,
    };
    list.items = own.answer ? [own, ...items] : [...items, assume];
  });
  withdrawQuestion();
  picker = list;
  return new Promise<string | undefined>((resolve) => {
    list.onDidAccept(() => resolve(list.selectedItems[0]?.answer));
    list.onDidHide(() => resolve(undefined));
    list.show();
  }).finally(() => list.dispose());
}

async function answerQuestions(link: Link, { questions, planId }: Status): Promise<void> {
  const answers = [];
  for (const [index, asked] of questions.entries()) {
    const answer = await pick(asked, index + 1, questions.length);
    if (answer === undefined) return;
    answers.push(questions.length === 1 ? answer : `${asked.question} ${answer}`);
  }
  if (!isDeepStrictEqual(questions, link.server.status?.questions)) {
    throw new Fault('That question is no longer open, so the answer was not sent.');
  }
  await forward(link, 'plan.send', [answers.join('\n'), { planId }]);
}

/** Spells out the characters that would hide or reorder a part of the text. */
function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16) ?? ''}}`,
  );
}

async function allowed(question: string, details: string): Promise<boolean> {
  const { showTextDocument, showWarningMessage } = vscode.window;
  // A dialog clips a long heading.
  const [title = '', ...rest] = reword(question).split(/(?<=\?) /);
  if (details.length <= DIALOG.characters && details.split('\n').length <= DIALOG.lines) {
    const options = { modal: true, detail: `${rest.join(' ')}\n\n${details}`.trimStart() };
    return (await showWarningMessage(title, options, 'Allow')) === 'Allow';
  }
  const document = newViews('consent')('consent.plan-ls.txt', `${question}\n\n${details}\n`);
  await showTextDocument(document, { viewColumn: codeColumn() });
  const message = `${title} The document consent.plan-ls.txt shows all of it.`;
  // An error's notification is the only kind that stays until it is answered.
  return (await vscode.window.showErrorMessage(message, 'Allow', 'Deny')) === 'Allow';
}

export async function answer(link: Link): Promise<void> {
  // Typing in the plan changes the revision without a notification.
  const status = await link.server.execute('plan.status');
  if (status.consent) {
    const { question, details } = status.consent;
    const yes = await allowed(visible(question), visible(details.join('\n')));
    if (yes || link.server.status?.consent) {
      await forward(link, yes ? 'plan.accept' : 'plan.reject', [asShown(status)]);
    }
  } else if (status.questions.length > 0) {
    await answerQuestions(link, status);
  } else {
    throw new Fault('No question is open.');
  }
}
