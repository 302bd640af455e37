// Plants several faults in the setup pose, makes the fixes of one report, and prints how much of the error is left.
import { join } from 'node:path';
import { writeCandidate } from '../cases.js';
import { runCheck } from '../check.js';
import { runCommand } from '../command.js';
import { nudge } from '../edits.js';
import { offset } from '../faults.js';
import { randomFor } from '../random.js';
import { quantile } from '../summary.js';
import { obey } from './obey.js';
import { freeLimbs } from './plants.js';
import { makeScene } from './scenes.js';

const USAGE = 'usage: mend-truth --bin RIGFARM [--seed 1] [--max 320] [--most-left 0.2] [--work DIR] SKELETON.json...';
const CASES = 2;
/** A case is left out if its faults add less than this to the MAE. */
const SHOWS = 0.5;

const turn = (bone, random, low, high) => nudge(bone, { rotation: random.sign() * random.between(low, high) });

const PLANTS = {
  /** A limb bone and the two above it are turned. */
  limb(skeleton, random) {
    const free = freeLimbs(skeleton);
    const parentOf = (bone) => free.find((one) => one.name === bone?.parent);
    const tip = random.pick(free.filter((bone) => parentOf(parentOf(bone))));
    for (const bone of tip ? [tip, parentOf(tip), parentOf(parentOf(tip))] : []) turn(bone, random, 3, 8);
  },
  /** Three limb bones are turned, and two moved. */
  five(skeleton, random, scene) {
    const bones = random.shuffle(freeLimbs(skeleton));
    for (const bone of bones.slice(0, 3)) turn(bone, random, 4, 12);
    for (const bone of bones.slice(3, 5)) nudge(bone, offset(random, random.between(2, 6) / scene.view.scale));
  },
  /** Every bone but the root is turned a little. */
  every(skeleton, random) {
    for (const bone of skeleton.bones.filter((one) => one.parent)) turn(bone, random, 0, 2);
  },
};

async function runRig({ bin, seed, max }, file, work) {
  const scene = await makeScene(file, work, seed, max);
  const check = (name, skeleton) => {
    writeCandidate(join(work, name), skeleton, scene, false);
    const { report, failure } = runCheck(bin, join(work, name), { framesDir: scene.sharp, skin: scene.skin });
    if (!report) throw new Error(`${scene.name} ${name}: ${failure}`);
    return { findings: report.findings, mae: report.animations[0].meanMae };
  };
  const [floor, cases] = [check('faithful', scene.skeleton).mae, []];
  for (const [kind, plant] of Object.entries(PLANTS)) {
    for (let number = 0; number < CASES; number++) {
      const skeleton = structuredClone(scene.skeleton);
      plant(skeleton, randomFor(seed, scene.name, kind, number), scene);
      const before = check(`${kind}-${number}`, skeleton);
      if (before.mae - floor < SHOWS) continue;
      obey(skeleton, before.findings.filter((one) => one.code === 'bone-setup'));
      cases.push({ kind, left: (check(`${kind}-${number}-mended`, skeleton).mae - floor) / (before.mae - floor) });
      console.log(`${scene.name} ${kind}-${number}: ${before.findings.length} findings leave ${percent(cases.at(-1).left)}`);
    }
  }
  return cases;
}

const percent = (share) => `${(100 * share).toFixed(0)}%`;
const leftAt = (cases, rank) => quantile(cases.map((one) => one.left), rank);

function conclude(options, rigs) {
  const cases = rigs.flat();
  for (const kind of [...Object.keys(PLANTS), 'all']) {
    const own = cases.filter((one) => kind === 'all' || one.kind === kind);
    console.log(`${kind}: ${own.length} cases; the median leaves ${percent(leftAt(own, 0.5))}, and three in four at most ${percent(leftAt(own, 0.75))}`);
  }
  return cases.length > 0 && leftAt(cases, 0.5) <= Number(options['most-left'] ?? Infinity);
}

await runCommand({ name: 'mend-truth', usage: USAGE, flags: ['most-left'], defaultMax: 320 }, runRig, conclude);
