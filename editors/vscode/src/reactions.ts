// What opens and closes by itself as the status changes.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { answer, withdrawQuestion } from './asking';
import { closeDiff, showDiff } from './changes';
import type { Link } from './forward';
import { inView, showPage } from './layout';
import { tell } from './messages';
import { asShown, type Status } from './protocol';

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
    ? link.awaited === 'plan.verify' && !link.attention.typing
    : link.attention.watchingPlan;
  if (expected) {
    await answer(link);
  } else if (consent) {
    tell('warning', consent.question, { 'Review…': ['plan-ls.answer'] });
  } else {
    tell('info', `The model asks: ${questions[0]?.question ?? ''}`, { Answer: ['plan-ls.answer'] });
  }
}

export async function react(link: Link, now?: Status, before?: Status): Promise<void> {
  const changed = (field: keyof Status) => !isDeepStrictEqual(now?.[field], before?.[field]);
  if (changed('questions')) withdrawQuestion();
  if (!now?.staged || now.phase === 'working') await closeDiff();

  switch (now?.phase) {
    case 'working':
      if (now.conversationUri && (changed('phase') || changed('conversationUri'))) {
        const conversation = vscode.Uri.parse(now.conversationUri);
        if (!inView(conversation)) await showPage(conversation, false);
      }
      break;
    case 'asking':
      if (changed('phase') || changed('consent')) await offerAnswer(link, now);
      break;
    case 'review':
      if (changed('phase') || changed('staged')) await offerDiff(link);
      break;
    case 'idle':
      if (now.staged && changed('phase') && link.awaited === 'plan.preview') {
        await offerDiff(link);
      } else if (
        now.offer &&
        changed('offer') &&
        now.planUri &&
        !inView(vscode.Uri.parse(now.planUri))
      ) {
        tell('info', 'The plan is ready.', {
          'Show Plan': ['plan-ls.show'],
          'Exit Plan': ['plan.exit', asShown(now)],
        });
      }
  }
}
