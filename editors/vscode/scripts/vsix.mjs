// Packs the built extension, with a folder that holds the server, for this platform.

import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';

export const ROOT = join(import.meta.dirname, '..');
export const TARGET = `${process.platform}-${process.arch}`;
const FILES = ['README.md', 'dist/extension.js', 'dist/sidebar', 'language', 'walkthrough'];

export async function pack(serverFolder, packagePath) {
  const cwd = await mkdtemp(join(tmpdir(), 'plan-ls-vsix-'));
  try {
    const copy = (from, to) => cp(from, join(cwd, to), { recursive: true });
    for (const file of FILES) await copy(join(ROOT, file), file);
    await copy(join(ROOT, '../../LICENSE'), 'LICENSE');
    await copy(serverFolder, 'server');
    const manifest = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'));
    const repository = process.env.PLAN_LS_REPOSITORY;
    await writeFile(join(cwd, 'package.json'), JSON.stringify({ ...manifest, repository }));
    await writeFile(join(cwd, '.vscodeignore'), '');
    await createVSIX({
      cwd,
      packagePath,
      target: TARGET,
      dependencies: false,
      allowMissingRepository: true,
    });
  } finally {
    await rm(cwd, { recursive: true });
  }
}
