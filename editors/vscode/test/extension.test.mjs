// The packaged extension in code-server, as one sitting: each stage starts where the last one ended.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Installation } from './installation.mjs';
import { call, Model, SILENCE } from './model.mjs';
import { BUILD, edit, PLAN, QUESTION, RESEARCH } from './script.mjs';
import { until, Window } from './window.mjs';

const [CLIENT, SETTINGS, RETRY] = ['client', 'settings', 'retry'].map(
  (name) => `courier/${name}.py`,
);
const [PLAN_PAGE, CONVERSATION] = ['.plan.md', 'conversation.plan-ls.md'];

const model = new Model();
const code = new Installation();
let window, address, failed;

before(async () => {
  const base_url = await model.listen();
  address = await code.start({
    'plan-ls.providers': { team: { api: 'chat', base_url, api_key_env: 'TEAM_KEY' } },
    'plan-ls.plan.model': 'team/scripted',
  });
  // The repository's first two settings must have no effect, or every stage fails.
  const settings = {
    'plan-ls.server.path': '/no/such/program',
    'plan-ls.plan.model': 'nobody/else',
    'plan-ls.plan.effort': 'high',
  };
  code.write('.vscode/settings.json', JSON.stringify(settings));
  window = await Window.launch(code.home);
});

after(async () => {
  await window?.browser.close();
  model.close();
  await code.remove();
});

function stage(name, body) {
  test(name, async (context) => {
    if (failed) return context.skip('an earlier stage failed');
    try {
      await body();
    } catch (error) {
      failed = true;
      await window.screenshot('failure');
      throw error;
    }
  });
}

/** An earlier stage's message can come again from work that was under way when it was cleared. */
const told = new Set();

async function onlyMessage(text) {
  const messages = (await window.notifications(text)).filter((message) => !told.has(message));
  messages.forEach((message) => told.add(message));
  assert.equal(messages.length, 1, messages.join('\n'));
}

stage('with no folder, a command says so', async () => {
  await window.open(`${address}/?ew=true`);
  await window.command('Plan: New Plan');
  await onlyMessage('No folder is open');
});

stage('the walkthrough opens', async () => {
  // VS Code registers walkthroughs some seconds after it starts, and shows its own until then.
  await until('the walkthrough shows', async () => {
    await window.command('Plan: Get Started');
    await window.page.locator('.getting-started-step').first().waitFor();
    return window.page.getByText('Store an API key').isVisible();
  });
  await window.screenshot('walkthrough');
});

stage('the server starts only once the folder is trusted', async () => {
  await window.open(`${address}/?folder=${encodeURIComponent(code.project)}`);
  await window.command('Plan: New Plan');
  await window.notifications('Restricted Mode', 'Manage Trust');
  await window.status('Plan: off');
  await window.page
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await window.status('Plan');
  await window.page.reload();
  await window.status('Plan');
  await window.command('View: Close All Editors');
});

stage('a task leads to research and a question', async () => {
  await window.command('Plan: Set API Key');
  await window.pick('Another provider…');
  await window.fill('api_key_env', 'TEAM_KEY');
  await window.fill('TEAM_KEY', 'stored-key');
  await window.notifications('Stored TEAM_KEY');
  await window.command('View: Toggle Primary Side Bar Visibility');
  await window.openFile('client.py');

  model.will(RESEARCH, [QUESTION], [call('plan_write', { content: PLAN })], 'The plan is ready.');
  await window.keyboard.press('Shift+Alt+P');
  await window.prompted('New Plan');
  await window.screenshot('task');
  await window.fill('New Plan', 'Retry failed deliveries');
  await window.prompted('Which failures should be retried?');
  await window.status('Plan: asking');
  await window.shows(CONVERSATION, 'Which failures');
  await window.screenshot('question');
  assert.equal(model.requests[0].key, 'Bearer stored-key');
  assert.equal(JSON.parse(model.requests[0].body).reasoning_effort, 'high');
  assert.match(JSON.stringify(JSON.parse(model.requests[0].body).messages), /courier\/client\.py/);
});

stage('the answer leads to a plan beside the code', async () => {
  await window.pick('429 and 5xx');
  await window.status('Plan: ready');
  await window.shows(PLAN_PAGE, 'Verification');
  await window.page.getByText('Exit plan and build').waitFor();
  await window.screenshot('plan');
  const [source, plan, conversation] = await Promise.all(
    [CLIENT, PLAN_PAGE, CONVERSATION].map((name) => window.editor(name).boundingBox()),
  );
  assert(source.x < plan.x && plan.x === conversation.x && plan.y < conversation.y);
  assert.match(JSON.parse(model.requests[2].body).messages.at(-1).content, /429 and 5xx/);
});

stage('a note is sent from the title bar', async () => {
  const content = PLAN.replace('backoff loop', 'doubling loop');
  model.will([call('plan_write', { content })], 'Doubling is what the plan does.');
  await window.typeAfter(PLAN_PAGE, 'create it', '\n>> Does the wait grow?');
  await window.editor(PLAN_PAGE).locator('.detected-link').first().waitFor();
  await window.screenshot('note');
  await window.titleButton('Send');
  await window.shows(CONVERSATION, 'Doubling is what');
  await window.status('Plan(: ready)?');
  assert(model.heard('Does the wait grow?'));
});

stage('a preview of the edited plan is a diff, and writes nothing', async () => {
  model.will(BUILD, 'Built.');
  await window.typeAfter(PLAN_PAGE, 'attempts', ' Default=5');
  await window.screenshot('hand-edit');
  await window.titleButton('Preview');
  await window.tab('Plan preview').waitFor();
  await window.page
    .locator('.multiDiffEntry .view-line', { hasText: 'import with_backoff' })
    .first()
    .waitFor();
  await window.screenshot('preview');
  assert(model.heard('Default=5'));
  assert.equal(code.read(RETRY), undefined);
});

stage('exit applies the preview, and saves all but a file with unsaved work', async () => {
  await window.tab('client.py').click();
  await window.typeAfter(CLIENT, 'Delivers signed', '  # mine');
  await window.editor(PLAN_PAGE).locator('.view-line').first().click();
  await window.titleButton('Exit Plan');
  await window.status('Execute');
  await window.shows(CLIENT, 'import with_backoff');
  await until(
    'the clean files are saved',
    () => code.read(SETTINGS).includes('attempts') && code.read(RETRY)?.includes('with_backoff'),
  );
  await window.tab('Plan preview').waitFor({ state: 'detached' });
  await window.screenshot('exit');
  assert.doesNotMatch(code.read(CLIENT), /with_backoff|mine/);
});

stage('undo takes it back, and keeps what was typed', async () => {
  await window.command('Plan: Undo Change Set');
  await until(
    'the files are as before',
    () => code.read(RETRY) === undefined && !code.read(SETTINGS).includes('attempts'),
  );
  await window.editor(CLIENT).getByText('with_backoff').first().waitFor({ state: 'detached' });
  await window.shows(CLIENT, '# mine');
  await window.status('Execute');
  await window.screenshot('undo');
});

stage('verifying offers to save, then asks for consent; dismissing that means no', async () => {
  const dialog = window.page.locator('.monaco-dialog-box');
  await window.command('Plan: Verify');
  await dialog.getByText(CLIENT).waitFor();
  await window.button('Save and Continue');
  await dialog.getByText('python3 -m compileall -q courier').waitFor();
  await window.screenshot('consent');
  assert.match(code.read(CLIENT), /# mine/);
  await window.button('Cancel');
  await window.shows(CONVERSATION, 'You did not allow it.');
  await window.status('Execute');
});

stage('a consent is remembered until it is revoked', async () => {
  await window.command('Plan: Verify');
  await window.button('Allow');
  await window.status('Execute');
  await window.command('Plan: Revoke Consents');
  await window.page.locator('.statusbar').getByText('Withdrew the consent for `python3').waitFor();
});

stage('one key cycles the modes, and builds nothing', async () => {
  const requests = model.requests.length;
  await window.command('Plan: Switch Mode');
  await window.pick('Pair');
  for (const mode of ['Pair', 'Execute', 'Plan']) {
    await window.status(mode);
    await window.keyboard.press('Shift+Alt+M');
  }
  await window.status('Pair');
  assert.equal(model.requests.length, requests);
});

stage('in pair mode a change waits in review', async () => {
  model.will([edit(SETTINGS, '10.0', '30.0')], 'Done.');
  await window.command('Plan: Make a Small Change');
  await window.fill('Make a Small Change', `\`${SETTINGS}\`: wait 30 s`);
  await window.status('Pair: review');
  await window.page.locator('.multiDiffEntry .view-line', { hasText: '30.0' }).first().waitFor();
  await window.screenshot('review');
  assert.doesNotMatch(code.read(SETTINGS), /30\.0/);
  await window.titleButton('Accept All');
  await until('the change is saved', () => code.read(SETTINGS).includes('30.0'));
  await window.status('Pair');
});

stage('a file that the request does not state can be rejected alone', async () => {
  model.will(
    [edit(SETTINGS, '30.0', '45.0'), call('write_file', { path: 'x.py', content: 'x = 1\n' })],
    'Done.',
  );
  await window.tab(CONVERSATION).click();
  await window.keyboard.press('ControlOrMeta+End');
  await window.keyboard.insertText(`\`${SETTINGS}\`: make it 45 s`);
  await window.keyboard.press('ControlOrMeta+Enter');
  await window.tab('Plan review (2 files)').waitFor();
  await window.titleButton('Reject with a Reason');
  await window.page.locator('.quick-input-widget').getByText('does not state it').waitFor();
  await window.screenshot('held');
  await window.pick('x.py');
  await window.fill('Why?', '');
  await window.tab('Plan review (1 file)').waitFor();
  await window.titleButton('Accept All');
  await until('the change is saved', () => code.read(SETTINGS).includes('45.0'));
  await window.status('Pair');
  assert.equal(code.read('x.py'), undefined);
});

stage('an answer with no plan gets the room, until a plan comes', async () => {
  const height = async (name) => (await window.editor(name).boundingBox())?.height;
  model.will('It posts each parcel once.');
  await window.command('Plan: New Plan');
  await window.fill('New Plan', 'What does deliver do?');
  await window.shows(CONVERSATION, 'each parcel once');
  await window.status('Plan');
  await until(
    'the conversation has the room',
    async () => (await height(CONVERSATION)) > 2 * (await height(PLAN_PAGE)),
  );
  await window.screenshot('answer');

  model.will([call('plan_write', { content: '# Post twice\n' })], 'Ready.');
  await window.command('Plan: Send');
  await window.fill('Send', 'Post twice');
  await window.status('Plan: ready');
  await until(
    'the plan has the room',
    async () => (await height(PLAN_PAGE)) > (await height(CONVERSATION)),
  );
});

stage('work can be cancelled', async () => {
  model.will(SILENCE);
  await window.command('Plan: New Plan');
  await window.fill('New Plan', 'Sign with SHA-512');
  await until('the model is asked', () => model.finished);
  await window.status('Plan: working');
  await window.tab('retry-failed').waitFor({ state: 'detached' });
  await window.shows(CONVERSATION, 'SHA-512');
  await window.screenshot('working');
  await window.titleButton('Cancel');
  await window.status('Plan');
});

stage('history reopens a plan', async () => {
  await window.command('Plan: History');
  await window.prompted('Resume a plan');
  await window.screenshot('history');
  await window.pick('Retry failed deliveries');
  await window.shows(PLAN_PAGE, 'Default=5');
  await window.shows(CONVERSATION, SETTINGS);
  await window.clearNotifications();
});

stage('the plan comes back when the window is reloaded', async () => {
  await Promise.all([window.page.waitForEvent('load'), window.command('Developer: Reload Window')]);
  await window.status('Plan');
  await window.shows(PLAN_PAGE, 'Default=5');
  await window.page.getByText('Exit plan and build').waitFor();
  await window.clearNotifications();
});

stage('the setup can be checked', async () => {
  model.will('OK');
  await window.command('Plan: Check Setup');
  await window.page.locator('.view-line', { hasText: 'team/scripted' }).first().waitFor();
  await window.screenshot('doctor');
});

stage('a crashed server is restarted, with the text of the plan', async () => {
  await window.typeAfter(PLAN_PAGE, '## Risks', ' abound');
  code.crashServer();
  await onlyMessage('was restarted');
  await window.status('Plan');
  await window.shows(PLAN_PAGE, 'Risks abound');
  await window.page.getByText('Exit plan and build').waitFor();
});

stage('a missing program is one message, and a plan closed meanwhile survives', async () => {
  await code.withServer(undefined, async () => {
    await window.command('Plan: Restart Server');
    await onlyMessage('neither inside this extension nor on PATH');
    await window.status('Plan: off');
    await window.typeAfter(PLAN_PAGE, '## Steps', ' to take');
    await window.keyboard.press('ControlOrMeta+S');
    await window.tab(PLAN_PAGE).and(window.page.locator(':not(.dirty)')).waitFor();
    await window.command('View: Close Editor');
    await window.tab(PLAN_PAGE).waitFor({ state: 'detached' });
  });
  await window.command('Plan: Restart Server');
  await window.status('Plan');
  await window.command('Plan: Show Plan');
  await window.shows(PLAN_PAGE, 'Steps to take');

  model.will('Noted.');
  await window.command('Plan: Send');
  await window.fill('Send', 'Still there?');
  await window.shows(CONVERSATION, 'Noted.');
  assert(model.heard('Steps to take') && model.heard('Risks abound'));
});

stage('another version, or no language server at all, is one message', async () => {
  for (const [command, message] of [
    [[process.execPath, join(import.meta.dirname, 'other-version.mjs')], 'is version 1000.0.0'],
    [['false'], 'did not start as a language server'],
  ]) {
    await code.withServer(command, async () => {
      await window.command('Plan: Restart Server');
      await onlyMessage(message);
      await window.status('Plan: off');
      await window.shows(PLAN_PAGE, 'Steps to take');
    });
  }
});

stage('a consent too long for a dialog is shown whole in a document', async () => {
  await window.command('Plan: Switch Mode');
  await window.pick('Execute');
  await window.status('Execute');
  await window.typeAfter(PLAN_PAGE, '## Verification', '\n- `echo first`');
  const more = [...'abcdefghijkl', 'finally'].map((word) => `\n- \`echo ${word}\``);
  await window.keyboard.insertText(more.join(''));
  await window.command('Plan: Verify');
  await window.shows('consent.plan-ls.txt', 'finally');
  await window.screenshot('long-consent');
  await window.notifications('Let these commands run', 'Deny');
  await window.status('Execute');
});
