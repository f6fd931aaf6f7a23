// `npm run package`: the .vsix, with the server that `cargo xtask vsix` has put in server/.

import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pack, ROOT, TARGET } from './vsix.mjs';

const [server, output] = [join(ROOT, 'server'), join(ROOT, '../../target/dist')];
if (!existsSync(server)) {
  process.stderr.write(`${server} is missing. Run \`cargo xtask vsix\`, which builds it.\n`);
  process.exit(1);
}
await mkdir(output, { recursive: true });
await pack(server, join(output, `plan-ls-${process.env.npm_package_version}-${TARGET}.vsix`));
