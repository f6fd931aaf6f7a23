// The commands that approve, accept or reject. Each says what the user was looking at.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { linesOf } from './attention';
import { Row } from './changesTree';
import { draftInView } from './diff';
import { forward, freshStatus, type Link } from './forward';
import { Fault, plain } from './messages';
import { refusalIn } from './protocol';
import type { Consent } from './status';
import { isSame } from './uris';

const BUILD_AGAIN =
  'The file has changed since you edited it. Read it again, and make your change anew, keeping mine.';

const DOUBLE_CLICK_MS = 400;

type Part = string | number;

export class Decisions {
  private pressedAt = 0;

  constructor(private readonly link: Link) {}

  /** With the diff in view, no other code lands on the strength of it. */
  exit(args: unknown[], extras: object) {
    const draft = draftInView() ? this.link.server.status?.staged?.id : undefined;
    return forward(this.link, 'plan.exit', [...args, { draft, ...extras }]);
  }

  /** The same server commands answer a consent, so the revision keeps a late click from one. */
  async decide(verb: 'accept' | 'reject', part: Part, reason?: string) {
    const draft = this.link.server.status?.staged?.id;
    const { phase, staged, planId, revision } = await freshStatus(this.link);
    if (phase === 'working') return undefined;
    if (phase === 'asking' || !staged) throw new Fault('No draft waits for your decision.');
    const guard = { planId, revision, draft };
    if (verb === 'accept' && part === 'all' && staged.preview) {
      return forward(this.link, 'plan.exit', [guard]);
    }
    return forward(this.link, `plan.${verb}`, [part, reason ?? null, guard]);
  }

  async consent(shown: Consent, choice: string) {
    const { consent, planId, revision } = await freshStatus(this.link);
    if (!isDeepStrictEqual(consent, shown)) return undefined;
    const guard = { planId, revision };
    return choice === 'no'
      ? forward(this.link, 'plan.reject', [guard])
      : forward(this.link, 'plan.accept', [choice, guard]);
  }

  /** A row of the tree, the file of a diff's title bar, or one that the user picks. */
  private async partOf(target: unknown, title: string): Promise<Part | undefined> {
    if (target instanceof Row) return target.part;
    const { files = [], steps = [] } = this.link.server.status?.staged ?? {};
    const uri = target instanceof vscode.Uri ? target : undefined;
    const shown = files.find(({ draftUri }) => isSame(uri, draftUri));
    if (shown) return `./${shown.path}`;
    const items = [
      ...files.map(({ path, action, held }) => ({
        label: plain(path),
        description: action,
        detail: held ? plain(held) : undefined,
        part: `./${path}`,
      })),
      ...steps.map((step) => ({ label: `Step ${step}`, part: step })),
    ];
    return (await vscode.window.showQuickPick(items, { title }))?.part;
  }

  async decidePart(verb: 'accept' | 'reject', target: unknown) {
    // The second click would hit the file that has moved up.
    const isRepeat = Date.now() - this.pressedAt < DOUBLE_CLICK_MS;
    this.pressedAt = Date.now();
    if (isRepeat) return undefined;
    const part = await this.partOf(target, verb === 'accept' ? 'Accept' : 'Reject');
    return part === undefined ? undefined : this.decide(verb, part);
  }

  async decideHunk(verb: 'accept' | 'reject') {
    const editor = vscode.window.activeTextEditor;
    const { files = [] } = this.link.server.status?.staged ?? {};
    const file = files.find(({ draftUri }) => isSame(editor?.document.uri, draftUri));
    const nowhere = new Fault("Put the cursor in a changed line of the draft's diff first.");
    if (!editor || !file) throw nowhere;
    try {
      return await this.decide(verb, `./${file.path}:${linesOf(editor.selection)}`);
    } catch (error) {
      throw refusalIn(error)?.code === 'unknown_part' ? nowhere : error;
    }
  }

  buildAgain({ part }: { part: Part }) {
    return this.decide('reject', part, BUILD_AGAIN);
  }
}
