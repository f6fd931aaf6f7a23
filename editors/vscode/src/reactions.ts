// What opens and closes by itself as the status changes.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { answer, withdrawQuestion } from './asking';
import { closeDiff, showDiff } from './changes';
import type { Link } from './forward';
import { conversationIsOpen, inView, settled, showPage } from './layout';
import { report, reword, tell, type Level } from './messages';
import type { Status } from './protocol';

const NEWS_WIDTH = 120;
const NEWS_MS = 10_000;
let news: vscode.Disposable | undefined;

async function offerDiff({ server, attention }: Link): Promise<void> {
  if (attention.typing) {
    await closeDiff();
    tell('info', 'The changes are ready to read.', { 'Show Changes': ['plan-ls.changes'] });
  } else {
    await showDiff(server);
  }
}

/** A prompt that opened unasked could take an Enter that was meant for something else. */
async function offerAnswer(link: Link, { consent, questions }: Status): Promise<void> {
  const expected = consent
    ? ['plan.verify', 'plan.undo'].includes(link.awaited ?? '') && !link.attention.typing
    : link.attention.watchingPlan;
  if (expected) {
    await answer(link);
  } else if (consent) {
    tell('warning', consent.question, { 'Review…': ['plan-ls.answer'] });
  } else {
    tell('info', `The model asks: ${questions[0]?.question ?? ''}`, { Answer: ['plan-ls.answer'] });
  }
}

/** Short news goes to the status bar while a notification would cover the conversation. */
export function announce({ server }: Link, level: Level, message: string): void {
  const conversation = server.status?.conversationUri;
  if (
    level === 'info' &&
    message.length <= NEWS_WIDTH &&
    conversation &&
    inView(vscode.Uri.parse(conversation))
  ) {
    news?.dispose();
    news = vscode.window.setStatusBarMessage(reword(message), NEWS_MS);
  } else {
    tell(level, message);
  }
}

export async function react(link: Link, now?: Status, before?: Status): Promise<void> {
  const changed = (field: keyof Status) => !isDeepStrictEqual(now?.[field], before?.[field]);
  if (changed('questions')) withdrawQuestion();
  if (now?.conversationUri) {
    const conversation = vscode.Uri.parse(now.conversationUri);
    const due = changed('conversationUri')
      ? now.phase === 'working' || conversationIsOpen()
      : now.phase === 'working' && changed('phase');
    if (due && !inView(conversation)) showPage(conversation, false).catch(report);
  }
  if (!now?.staged || now.phase === 'working') await closeDiff();
  await settled();
  if (now?.phase !== link.server.status?.phase) return;

  switch (now?.phase) {
    case 'asking':
      if (changed('phase') || changed('consent')) await offerAnswer(link, now);
      break;
    case 'review':
      if (changed('phase') || changed('staged')) await offerDiff(link);
      break;
    case 'idle':
      if (now.staged && changed('phase') && link.awaited === 'plan.preview') {
        await offerDiff(link);
      }
  }
}
