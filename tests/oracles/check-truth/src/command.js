// What the benchmarks share: their arguments, a work folder for each rig, and their exit codes.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

function parse({ usage, flags, defaultMax, allKinds = [] }) {
  const options = Object.fromEntries(['bin', 'seed', 'max', 'work', ...flags].map((name) => [name, { type: 'string' }]));
  const { values, positionals: files } = parseArgs({ options, allowPositionals: true });
  const [seed, max] = [Number(values.seed ?? 1), Number(values.max ?? defaultMax)];
  const kinds = values.only?.split(',') ?? allKinds;
  const valid = values.bin && files.length && Number.isInteger(seed) && max >= 16 && kinds.every((kind) => allKinds.includes(kind));
  if (!valid) throw new Error(usage);
  return { ...values, files, seed, max, kinds };
}

/** Calls `runRig` on each rig, then `conclude` on what it returned. Exits 0 or 1 as `conclude` passes or not, and 2 on an error. */
export async function runCommand(command, runRig, conclude) {
  let scratch = null;
  try {
    const [options, results] = [parse(command), []];
    const work = resolve(options.work ?? (scratch = mkdtempSync(join(tmpdir(), `${command.name}-`))));
    for (const [place, file] of options.files.entries()) {
      const dir = join(work, `${place}-${basename(file, '.json')}`);
      mkdirSync(dir, { recursive: true });
      results.push(await runRig(options, resolve(file), dir));
    }
    process.exitCode = conclude(options, results) ? 0 : 1;
  } catch (error) {
    console.error(`${command.name}: ${error.message}`);
    process.exitCode = 2;
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
