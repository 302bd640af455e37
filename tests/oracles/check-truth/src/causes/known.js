// Single faults in real rigs that invite a wrong finding. Fails unless each gives just its own, with its own amount.
// Usage: node known.js RIGFARM SPINE_EXAMPLES_DIR WORK_DIR
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { atlasFor } from '../../../spine-oracle/src/files.js';
import { writeCandidate } from '../cases.js';
import { runCheck } from '../check.js';
import { attachmentsOf, nudge } from '../edits.js';
import { pagesOf, readJson } from '../reference.js';
import { hide, nudgeKeys, removeArt } from './plants.js';

const CIRCUS = 'celestial-circus/celestial-circus-pro.json';
const RAPTOR = 'raptor/raptor-pro.json';
const SPINEBOY = 'spineboy/spineboy-pro.json';
/** In degrees. Keys on a spring are known only at the frames, so theirs is rougher. */
const SLACK = { 'bone-setup': 0.5, 'bone-key': 1.5 };

const boneOf = (skeleton, name) => skeleton.bones.find((bone) => bone.name === name);

const turned = (name, degrees, field = 'rotation') => ({
  plant: (skeleton) => nudge(boneOf(skeleton, name), { [field]: degrees }),
  wanted: { code: 'bone-setup', name, degrees },
});

const distorted = (...names) => ({
  plant(skeleton) {
    for (const [at, name] of names.entries()) {
      const bone = boneOf(skeleton, name);
      nudge(bone, { rotation: at % 2 ? -6 : 7, x: at % 2 ? 9 : -8 });
      bone.scaleX = (bone.scaleX ?? 1) * (at % 2 ? 0.92 : 1.09);
    }
  },
  wanted: { code: 'bone-setup', names },
});

const keyed = (name, degrees) => ({
  plant: (skeleton, animation) => nudgeKeys(skeleton.animations[animation].bones[name].rotate, degrees),
  wanted: { code: 'bone-key', name, degrees },
});

const repainted = (name, path) => ({
  plant(skeleton) {
    for (const [, attachment] of attachmentsOf(skeleton).filter(([slot]) => slot === name)) attachment.path = path;
  },
  wanted: { code: 'slot-unplaced', name },
});

/** Moves the middle of a weighted mesh by some units. */
const bulged = (name, units) => ({
  plant(skeleton) {
    const [, { uvs, vertices }] = attachmentsOf(skeleton).find(([slot]) => slot === name);
    for (let [vertex, at] = [0, 0]; at < vertices.length; vertex++, at += 1 + 4 * vertices[at]) {
      const nearness = Math.sin(Math.PI * uvs[2 * vertex]) * Math.sin(Math.PI * uvs[2 * vertex + 1] + 0.5);
      for (let bone = 0; bone < vertices[at]; bone++) vertices[at + 3 + 4 * bone] += units * nearness;
    }
  },
  wanted: { code: 'mesh-shape', name },
});

const raised = (name, slots) => ({
  plant(skeleton) {
    const at = skeleton.slots.findIndex((slot) => slot.name === name);
    skeleton.slots.splice(at + slots, 0, ...skeleton.slots.splice(at, 1));
  },
  wanted: { code: 'draw-order', name },
});

const hidden = (name) => ({ plant: (skeleton) => hide(skeleton, name), wanted: { code: 'part-missing', name } });
const lacking = (name) => ({ plant: (skeleton) => removeArt(skeleton, name), wanted: { code: 'part-missing' } });

/** A rig, one animation or all, and a fault. */
const CASES = [
  // The next bone of the tail holds more of the error for its size.
  [RAPTOR, 'gun-grab', turned('tail4', 15, 'shearY')],
  // A neighbour would fill a corner of the stain.
  [RAPTOR, 'jump', repainted('spineboy-torso', 'neck')],
  [RAPTOR, 'walk', lacking('raptor-saddle')],
  // It should show in most frames, but not in all.
  [RAPTOR, null, hidden('gun')],
  // Out of a clip that ends at a slot which draws nothing. In one frame, hiding it does as well.
  [SPINEBOY, null, raised('front-fist', 4)],
  // A tint or a move would halve the error.
  [CIRCUS, null, repainted('collar', 'head-back')],
  [CIRCUS, null, repainted('cloud-back', 'bench')],
  // Its two bones would nearly give a pale wing the shape. A skirt is so large that its mean error is slight.
  [CIRCUS, null, bulged('wing-back', 30.4)],
  [CIRCUS, 'swing', bulged('skirt', 15.9)],
  // The tracker cannot stretch the bones of a mesh, so these look like other shapes.
  [CIRCUS, 'swing', distorted('cloud-perspective')],
  [RAPTOR, 'walk', distorted('front-arm1', 'front-arm2', 'front-hand')],
  [SPINEBOY, 'run', distorted('hair1', 'hair2', 'hair3')],
  // Springs make these turns seem smaller, or a child's.
  [CIRCUS, 'swing', turned('hair-back', -124)],
  [CIRCUS, 'swing', turned('body-bottom', 122)],
  [CIRCUS, 'swing', turned('wing-front', -150)],
  [CIRCUS, null, turned('wing-back', -117.4)],
  [CIRCUS, null, turned('hat-front', 137.6)],
  // Between two of the usual angles these are far off, and shrinking them does better.
  [CIRCUS, null, turned('rope-front', 128.2)],
  [CIRCUS, null, turned('face', 134.3)],
  // Its child does nearly the same.
  [CIRCUS, 'swing', keyed('cloud', 12.4)],
  // A half turn would hide the wing while its spring is off.
  [CIRCUS, 'wings-and-feet', keyed('wing-back', -18)],
];

function isWanted({ code, bone, slot, fix }, wanted) {
  const degrees = fix?.rotationDeg ?? fix?.shear?.[1];
  const hasAmount = !wanted.degrees || Math.abs(degrees + wanted.degrees) < SLACK[code];
  const names = wanted.names ?? [wanted.name];
  return code === wanted.code && names.includes(bone ?? slot ?? undefined) && hasAmount;
}

const [bin, examples, work] = process.argv.slice(2);
for (const [at, [rig, animation, { plant, wanted }]] of CASES.entries()) {
  const file = join(examples, rig);
  const [dir, framesDir] = [join(work, `${at}`), join(work, `${at}.frames`)];
  const [skeleton, atlas] = [readJson(file), atlasFor(file)];
  const only = animation ? ['--animation', animation] : [];
  execFileSync(bin, ['render', file, '--atlas', atlas, ...only, '--no-sheets', '--out', framesDir], { stdio: 'ignore' });
  plant(skeleton, animation);
  writeCandidate(dir, skeleton, { atlas, pages: pagesOf(atlas) }, false);
  const { report, failure } = runCheck(bin, dir, { framesDir });
  if (!report) throw new Error(`${dir}: ${failure}`);
  const { findings } = report;
  // A hole can be in several pieces, and several bones are a finding each.
  const passes = (findings.length === 1 || (findings.length > 1 && !wanted.name)) && findings.every((one) => isWanted(one, wanted));
  console.log(`${passes ? 'ok' : 'FAIL'} ${JSON.stringify(wanted)}`);
  if (passes) continue;
  for (const finding of findings) console.log(`  ${finding.message}`);
  process.exitCode = 1;
}
