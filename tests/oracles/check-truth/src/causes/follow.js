// Plants one fault of each kind, makes the edits that the report gives, and checks again.
import { join } from 'node:path';
import { writeCandidate } from '../cases.js';
import { runCheck } from '../check.js';
import { runCommand } from '../command.js';
import { nudge } from '../edits.js';
import { randomFor } from '../random.js';
import { drawnFrames, makeCase } from './cases.js';
import { obey } from './obey.js';
import { freeLimbs, PLANTS } from './plants.js';
import { makeScene } from './scenes.js';

const INHERITS = ['onlyTranslation', 'noRotationOrReflection', 'noScale', 'noScaleOrReflection'];
/** The MAE that a mended rig must be under. */
const MENDED = 1;
/** A rise of the MAE that is this small is the rounding of a colour. */
const ROUNDING = 0.01;

const onLimb = (change) => (skeleton, { random }) => {
  const bone = random.pick(freeLimbs(skeleton));
  if (bone) change(bone, random);
  return bone && { name: bone.name };
};

/** A slot that has no attachment keys shows another of its attachments. */
function swap(skeleton, { random, scene }) {
  const keyed = skeleton.animations[scene.animation].slots ?? {};
  const slot = random.pick(skeleton.slots.filter((one) => scene.shown.has(one.name) && !keyed[one.name]?.attachment));
  const worn = skeleton.skins.filter((skin) => [scene.skin, 'default'].includes(skin.name));
  const other = random.pick(worn.flatMap((skin) => Object.keys(skin.attachments?.[slot?.name] ?? {})).filter((name) => name !== slot.attachment));
  if (other) slot.attachment = other;
  return other && { name: slot.name };
}

/** Every kind that an edit can mend: a rig that lacks a part's art cannot be given it. */
const KINDS = {
  ...Object.fromEntries(Object.entries(PLANTS).filter(([kind]) => kind !== 'missing')),
  swing: onLimb((bone, random) => nudge(bone, { rotation: random.sign() * random.between(25, 90) })),
  spin: onLimb((bone, random) => nudge(bone, { rotation: random.sign() * random.between(90, 180) })),
  stretch: onLimb((bone, random) => Object.assign(bone, { scaleX: (bone.scaleX ?? 1) * random.between(1.1, 1.4) ** random.sign() })),
  shear: onLimb((bone, random) => nudge(bone, { shearY: random.sign() * random.between(10, 25) })),
  swap,
};

const USAGE = `usage: edit-truth --bin RIGFARM [--seed 1] [--max 320] [--only KIND,...] [--least 0.95] [--work DIR] SKELETON.json...
  kinds: ${Object.keys(KINDS).join(', ')}`;

async function runRig({ bin, seed, max, kinds }, file, work) {
  const scene = await makeScene(file, work, seed, max);
  const check = (dir, framesDir) => {
    const { report, failure } = runCheck(bin, dir, { framesDir, skin: scene.skin });
    if (!report) throw new Error(`${dir}: ${failure}`);
    return { findings: report.findings, mae: report.animations[0].meanMae };
  };
  const [right, varied] = ['right', 'varied'].map((name) => join(work, name));
  writeCandidate(right, scene.skeleton, scene, false);
  const limbs = randomFor(seed, scene.name, 'inherit').shuffle(freeLimbs(scene.skeleton));
  for (const [at, bone] of limbs.slice(0, INHERITS.length).entries()) bone.inherit = INHERITS[at];
  writeCandidate(varied, scene.skeleton, scene, false);
  const [clean, frames, cases] = [drawnFrames(bin, varied, scene), `${varied}.frames`, []];
  const alarms = [check(right, scene.sharp), check(right, scene.smooth), check(varied, frames)].filter((one) => one.findings.length).length;
  for (const kind of kinds) {
    const planted = makeCase(bin, scene, clean, { work, seed, kind, variant: 'sharp', plant: KINDS[kind] });
    if (!planted) continue;
    const before = check(planted.dir, frames);
    obey(planted.skeleton, before.findings);
    writeCandidate(`${planted.dir}-mended`, planted.skeleton, scene, false);
    const after = check(`${planted.dir}-mended`, frames);
    const outcome = { kind, passes: before.findings.length === 1 && after.mae < MENDED, rises: after.mae > before.mae + ROUNDING };
    cases.push(outcome);
    const said = before.findings.slice(0, 2).map((one) => one.message).join(' | ');
    if (!outcome.passes || outcome.rises) console.log(`MISS ${scene.name} ${kind} ${planted.truth.name ?? ''}: MAE ${before.mae.toFixed(2)} to ${after.mae.toFixed(2)}; ${before.findings.length} findings: ${said}`);
  }
  return { cases, alarms };
}

function conclude({ least }, rigs) {
  const [cases, alarms] = [rigs.flatMap((rig) => rig.cases), rigs.reduce((sum, rig) => sum + rig.alarms, 0)];
  const [passes, rises] = ['passes', 'rises'].map((field) => cases.filter((one) => one[field]).length);
  console.log(`${passes} of ${cases.length} faults give one finding, whose edit brings the MAE under ${MENDED}`);
  console.log(`the edits raise the error in ${rises}; right rigs get a finding in ${alarms} of ${3 * rigs.length} checks`);
  return passes >= Number(least ?? 0) * cases.length && rises === 0 && alarms === 0;
}

await runCommand({ name: 'edit-truth', usage: USAGE, flags: ['only', 'least'], defaultMax: 320, allKinds: Object.keys(KINDS) }, runRig, conclude);
