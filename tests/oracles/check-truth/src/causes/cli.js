// Runs every single-fault case and prints how often the first finding names the fault.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeCandidate } from '../cases.js';
import { runCheck } from '../check.js';
import { runCommand } from '../command.js';
import { drawnFrames, makeCase, names, VARIANTS } from './cases.js';
import { PLANTS } from './plants.js';
import { makeScene } from './scenes.js';

const USAGE = `usage: cause-truth --bin RIGFARM [--seed 1] [--max 320] [--only KIND,...] [--least 0.9] [--json FILE] [--work DIR] SKELETON.json...
  kinds: ${Object.keys(PLANTS).join(', ')}`;

async function runRig({ bin, seed, max, kinds }, file, work) {
  const scene = await makeScene(file, work, seed, max);
  const faithful = join(work, 'faithful');
  writeCandidate(faithful, scene.skeleton, scene, false);
  const [clean, cases, alarms] = [drawnFrames(bin, faithful, scene), [], []];
  if (!clean) throw new Error(`${bin} cannot render ${file}`);
  for (const [variant, { frames, rebuilt }] of Object.entries(VARIANTS)) {
    const reference = { framesDir: scene[frames], skin: scene.skin };
    if (!rebuilt) alarms.push({ rig: scene.name, variant, findings: runCheck(bin, faithful, reference).report?.findings ?? ['no report'] });
    for (const kind of kinds) {
      const planted = makeCase(bin, scene, clean, { work, seed, kind, variant });
      if (!planted) continue;
      const first = runCheck(bin, planted.dir, reference).report?.findings[0] ?? null;
      cases.push({ rig: scene.name, effects: scene.effects, kind, variant, ...planted, skeleton: undefined, ...reference, first, named: names(first, planted) });
      if (!cases.at(-1).named) console.log(`MISS ${scene.name} ${variant} ${kind} ${planted.truth.name ?? ''}: ${first?.code}: ${first?.message}`);
    }
  }
  return { cases, alarms };
}

const tally = (cases) => `${cases.filter((one) => one.named).length}/${cases.length}`.padStart(13);

function print(cases, alarms, kinds) {
  const columns = [...Object.keys(VARIANTS).map((variant) => [variant, (one) => one.variant === variant]), ['blend or clip', (one) => one.effects], ['all', () => true]];
  console.log(['fault'.padEnd(8), ...columns.map(([title]) => title.padStart(13))].join(' '));
  for (const kind of [...kinds, 'all']) {
    const own = cases.filter((one) => kind === 'all' || one.kind === kind);
    console.log([kind.padEnd(8), ...columns.map(([, keep]) => tally(own.filter(keep)))].join(' '));
  }
  console.log(`faithful rigs with a finding: ${alarms.filter((one) => one.findings.length).length} of ${alarms.length}`);
}

function conclude({ json, kinds, least }, rigs) {
  const [cases, alarms] = [rigs.flatMap((rig) => rig.cases), rigs.flatMap((rig) => rig.alarms)];
  const share = cases.filter((one) => one.named).length / cases.length;
  if (json) writeFileSync(json, `${JSON.stringify({ spec: 'cause-truth/1', share, cases, alarms })}\n`);
  print(cases, alarms, kinds);
  console.log(`the first finding names the cause in ${(100 * share).toFixed(1)}% of ${cases.length} cases`);
  return share >= Number(least ?? 0);
}

const command = { name: 'cause-truth', usage: USAGE, flags: ['only', 'least', 'json'], defaultMax: 320, allKinds: Object.keys(PLANTS) };
await runCommand(command, runRig, conclude);
