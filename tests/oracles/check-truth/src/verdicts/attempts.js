// Faithful and wrong attempts at one animation of a rig, with its reference frames.
import { basename, join } from 'node:path';
import { atlasFor } from '../../../spine-oracle/src/files.js';
import { writeCandidate } from '../cases.js';
import { nudge, placeRig } from '../edits.js';
import { sample } from '../oracle.js';
import { randomFor } from '../random.js';
import { fullestSkin, pagesOf, readJson } from '../reference.js';
import { addBackdrop, lengthOf, wrongEdits } from './edits.js';
import { drawFrames, drawSmooth, worstBadShare } from './pictures.js';

/** An edit is wrong if it spoils this share of some frame's ink. */
const WRONG_SHARE = 0.03;
/** An attempt is faithful if no vertex is farther off than this, in px. */
const FAITHFUL_PX = 1.5;
const PLACEMENT = { scale: 1.5, x: 40, y: -25 };

/** One of the three shortest animations that move bones for half a second or more. */
function chooseAnimation(skeleton, random) {
  const moving = Object.entries(skeleton.animations).filter(([, one]) => one.bones && lengthOf(one) >= 0.5);
  return random.pick(moving.sort(([, a], [, b]) => lengthOf(a) - lengthOf(b)).slice(0, 3));
}

/** Writes an edited copy of the rig, under the folder `group`. */
function write(rig, group, kind, edit) {
  const skeleton = structuredClone(rig.skeleton);
  const dir = join(rig.work, group, kind.replace(/\W/g, '-'));
  edit(skeleton);
  writeCandidate(dir, skeleton, rig, false);
  return { kind, dir, skeleton, edit };
}

async function verticesOf({ dir }, { animation, skin }) {
  const frames = await sample(join(dir, 'skeleton.json'), { animation, skin });
  return frames.flatMap(({ draws }) => draws.flatMap(({ vertices }) => vertices));
}

const isNear = (found, { vertices, pixel }) => found.every((value, at) => Math.abs(value - vertices[at]) <= FAITHFUL_PX * pixel);

/** Every bone as far off as a faithful attempt may be; nothing if even the least that is tried is too much. */
async function jittered(rig, truth) {
  for (const reach of [1, 0.3, 0.1, 0.03]) {
    const jitter = (bone) => nudge(bone, { rotation: reach * rig.random.between(-0.4, 0.4), x: reach * rig.random.between(-0.2, 0.2) * truth.pixel });
    const attempt = write(rig, 'unranked', 'every bone a little off', (copy) => copy.bones.slice(1).forEach(jitter));
    if (isNear(await verticesOf(attempt, rig), truth)) return [attempt];
  }
  return [];
}

/** The whole rig in other coordinates; nothing if that changes how it moves, as it does for physics. */
async function placed(rig, truth) {
  const attempt = write(rig, 'unranked', 'scaled and moved', (copy) => placeRig(copy, PLACEMENT));
  const undo = (value, at) => (value - (at % 2 ? PLACEMENT.y : PLACEMENT.x)) / PLACEMENT.scale;
  return isNear((await verticesOf(attempt, rig)).map(undo), truth) ? [attempt] : [];
}

async function wrongAttempts(rig, sharp) {
  const viewport = ['x', 'y', 'width', 'height'].map((key) => sharp.viewport[key]).join();
  const attempts = wrongEdits(rig.skeleton, rig.random).map(([kind, edit]) => write(rig, 'ranked', kind, edit));
  const shares = await Promise.all(attempts.map(async ({ dir }) => {
    const own = await drawFrames(dir, join(rig.work, 'pictures', basename(dir)), { skin: rig.skin, max: rig.max, viewport });
    return worstBadShare(sharp.frames, own.frames);
  }));
  return attempts.filter((_, at) => shares[at] >= WRONG_SHARE);
}

export async function makeAttempts(file, work, seed, max) {
  const skeleton = readJson(file);
  const atlas = atlasFor(file);
  const random = randomFor(seed, basename(file), 'attempts');
  const [animation, keys] = chooseAnimation(skeleton, random);
  const skin = fullestSkin(skeleton);
  skeleton.animations = { [animation]: keys };
  const rig = { skeleton, atlas, pages: pagesOf(atlas), animation, skin, max, random, work };

  const answer = write(rig, 'unranked', 'answer', () => {});
  const sharp = await drawFrames(answer.dir, join(work, 'sharp'), { skin, max });
  const antialiased = await drawSmooth(answer.dir, join(work, 'antialiased'), { skin, max }, sharp);
  const truth = { vertices: await verticesOf(answer, rig), pixel: 1 / sharp.viewport.scale };
  const near = write(rig, 'ranked', 'near', (copy) => nudge(copy.bones[0], { x: 0.02 * truth.pixel }));
  const faithful = [near, ...(await placed(rig, truth)), ...(await jittered(rig, truth))];

  const wrong = await wrongAttempts(rig, sharp);
  const bare = wrong.find(({ kind }) => /^(hide|only) /.test(kind));
  const backed = write(rig, 'ranked', 'backdrop', bare.edit);
  addBackdrop(backed);
  return { skin, references: { sharp: sharp.out, antialiased }, faithful, wrong, near, bare, backed };
}
