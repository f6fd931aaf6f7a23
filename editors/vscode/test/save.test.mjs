// With auto save and a formatter on save, the extension still saves exactly what landed, so undo finds nothing in its way.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Installation } from './installation.mjs';
import { Model } from './model.mjs';
import { edit } from './script.mjs';
import { until, Window } from './window.mjs';

const FILES = ['active.json', 'behind.json', 'closed.json'];
const untidy = (word) => `{"word":"${word}",   "n":1}\n`;

test('a change is saved and undone unformatted, in the active editor and behind it', async (context) => {
  const [model, code] = [new Model(), new Installation()];
  const address = await code.start(
    {
      'plan-ls.providers': { team: { api: 'chat', base_url: await model.listen() } },
      'plan-ls.plan.model': 'team/scripted',
      'editor.formatOnSave': true,
      'files.autoSave': 'afterDelay',
      'files.autoSaveDelay': 1,
    },
    { flags: ['--disable-workspace-trust'] },
  );
  FILES.forEach((name) => code.write(name, untidy('old')));
  const window = await Window.launch(code.home);
  context.after(async () => {
    await window.browser.close();
    model.close();
    await code.remove();
  });
  const saved = (word) =>
    until(`"${word}" is saved unformatted`, () =>
      FILES.every((name) => code.read(name) === untidy(word)),
    );

  await window.open(`${address}/?folder=${encodeURIComponent(code.project)}`);
  await window.status('Plan');

  // The formatter works, and has started.
  code.write('proof.json', untidy('old'));
  await window.openFile('proof.json');
  await until('the formatter runs', async () => {
    await window.command('File: Save');
    return code.read('proof.json') !== untidy('old');
  });

  await window.openFile('behind.json');
  await window.command('View: Keep Editor');
  await window.openFile('active.json');
  model.will(
    FILES.map((name) => edit(name, 'old', 'new')),
    'Done.',
  );
  await window.write(
    'Make a Small Change',
    `${FILES.map((name) => `\`${name}\``).join(', ')}: say new`,
  );
  await saved('new');
  await window.openFile('behind.json');
  await window.shows('behind.json', '"word":"new"');

  await window.command('Plan: Undo Change Set');
  await saved('old');
  await window.action('Redo').click();
  await saved('new');
  await window.action('Undo').waitFor();
  assert.equal(await window.sidebar.getByRole('alert').count(), 0);
});
