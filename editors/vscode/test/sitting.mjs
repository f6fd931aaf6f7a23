// One sitting in front of the packaged extension: each stage starts where the last one ended.

import { after, test } from 'node:test';
import { Installation } from './installation.mjs';
import { Model } from './model.mjs';
import { Window } from './window.mjs';

export async function sit() {
  const [model, code] = [new Model(), new Installation()];
  const window = await Window.launch(code.home);
  after(async () => {
    await window.browser.close();
    model.close();
    await code.remove();
  });

  let failed = false;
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
  return { model, code, window, stage, modelAddress: await model.listen() };
}
