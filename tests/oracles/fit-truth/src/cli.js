import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { sample } from '../../check-truth/src/oracle.js';
import { randomFor } from '../../check-truth/src/random.js';
import { film, judge, seenMae } from './judge.js';
import { KINDS } from './spoil.js';
import { load, writeCandidate, writeImages } from './subject.js';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { bin: text(), seed: text('1'), max: text('384'), only: text(Object.keys(KINDS).join()), animations: text('99'), work: text(), targets: { type: 'boolean' } },
});
const LIMIT_MS = 600_000;
const LEAST_RIGHT = { keys: 0.95, setup: 0.95, bare: 0.85, rough: 0.75, art: 0 };
const meetsTargets = ({ kind, right, mae, keys, between }) => right >= LEAST_RIGHT[kind] && (kind !== 'art' || mae <= 12) && keys <= 2.5 && between <= 0.8;
const round = (row) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, typeof value === 'number' ? Number(value.toFixed(2)) : value]));

async function figureSize(folder, animation) {
  const [{ draws }] = await sample(join(folder, 'skeleton.json'), { atlas: join(folder, 'skeleton.atlas'), animation, fps: 1 });
  const span = (axis) => {
    const values = draws.flatMap((one) => one.vertices.filter((_, at) => at % 2 === axis));
    return Math.max(...values) - Math.min(...values);
  };
  return Math.max(span(0), span(1));
}

async function* casesOf(file, work) {
  const { name, skeleton, art } = load(file);
  const kept = randomFor(flags.seed, name).shuffle(Object.keys(skeleton.animations)).slice(0, Number(flags.animations));
  skeleton.animations = Object.fromEntries(kept.map((animation) => [animation, skeleton.animations[animation]]));
  const [answer, frames] = [writeCandidate(join(work, name, 'answer'), skeleton, art), join(work, name, 'frames')];
  const seen = await film(answer, frames, { max: flags.max });
  const options = { max: flags.max, viewport: ['x', 'y', 'width', 'height'].map((key) => seen.viewport[key]).join() };
  const truth = { skeleton, seen, fine: await film(answer, join(work, name, 'fine'), { ...options, fps: 24 }) };
  const size = await figureSize(answer, kept[0]);

  for (const kind of flags.only.split(',').filter((kind) => KINDS[kind] || (kind === 'art' && art.loose))) {
    const [here, spoilt] = [join(work, name, kind), structuredClone(skeleton)];
    KINDS[kind]?.forEach((spoil) => spoil(spoilt, randomFor(flags.seed, name, kind), size));
    const input = KINDS[kind] ? [writeCandidate(join(here, 'in'), spoilt, art)] : ['--images', writeImages(join(here, 'images'), art)];
    const before = seenMae(seen, KINDS[kind] ? await film(input[0], join(here, 'before'), options) : { frames: {} });
    const started = performance.now();
    const { stderr } = spawnSync(resolve(flags.bin), ['fit', ...input, '--frames', frames, '--out', join(here, 'out')], { timeout: LIMIT_MS, encoding: 'utf8' });
    const row = { rig: name, kind, frames: Object.values(seen.frames).flat().length, before, seconds: (performance.now() - started) / 1000 };
    yield await judge(join(here, 'out'), here, truth, options).then(
      (figures) => ({ ...row, ...figures }),
      (error) => ({ ...row, mae: before, right: 0, failed: (stderr?.trim() || error.message).split('\n')[0] }),
    );
  }
}

if (!flags.bin || !files.length) {
  console.error('usage: fit-truth --bin RIGFARM [--seed 1] [--max 384] [--only KIND,...] [--animations N] [--work DIR] [--targets] SKELETON.json...');
  process.exit(2);
}
const work = flags.work ? resolve(flags.work) : mkdtempSync(join(tmpdir(), 'fit-truth-'));
mkdirSync(work, { recursive: true });
try {
  for (const file of files) {
    for await (const row of casesOf(file, work)) {
      console.log(JSON.stringify(round(row)));
      if (row.failed || (flags.targets && !meetsTargets(row))) process.exitCode = 1;
    }
  }
} finally {
  if (!flags.work) rmSync(work, { recursive: true, force: true });
}
