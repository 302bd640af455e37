// Run by ../clips.sh: compare.mjs BIN UAL_DIR WORK_DIR. Every position here is read by three.js, not by rigfarm.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import console from 'node:console';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

import { offset } from './offsets.mjs';

const [bin, ual, work] = process.argv.slice(2);
const checkout = join(import.meta.dirname, '../../..');
const run = (file, args) => execFileSync(file, args, { encoding: 'utf8', maxBuffer: 1 << 28 });
const oracle = (...args) => run('bash', [join(checkout, 'tests/oracles/gltf-oracle/gltf-oracle'), ...args]);
const library = ['UAL1_Standard.glb', 'UAL2_Standard.glb'].map((name) => join(ual, name));
const specs = readdirSync(join(ual, 'specs')).map((name) => JSON.parse(readFileSync(join(ual, 'specs', name), 'utf8')));

function table(name) {
  const [head, ...rows] = readFileSync(join(ual, name), 'utf8').split('\n').filter(Boolean).map((line) => line.split('\t'));
  return rows.map((row) => Object.fromEntries(head.map((key, at) => [key, row[at] ?? ''])));
}

/** One warning is allowed: the female mannequin's own file has it, and a body's nodes are kept as they are. */
function validate(glb) {
  assert.match(oracle('validate', glb), /^(warning NODE_SKINNED_MESH_NON_ROOT .*\n)?.*: 0 errors, [01] warnings\n$/);
}

/** Compiles specs to a valid GLB, and returns the report's clips. */
function compile(path, glb, flags) {
  const { clips } = JSON.parse(run(bin, ['clip', path, '--out', glb, '--json', '-', ...flags]));
  validate(glb);
  return clips;
}

function contents(glb) {
  const bytes = readFileSync(glb);
  return JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)).toString());
}

/** Each frame of one animation, or the rest pose, as `offsets.mjs` takes it. */
function poses(glb, name) {
  const { nodes, animations } = contents(glb);
  const which = name ? ['--animation', String(animations.findIndex((animation) => animation.name === name))] : [];
  const tree = (node, parent) => [[node, parent], ...(nodes[node].children ?? []).flatMap((child) => tree(child, nodes[node].name))];
  const joints = tree(nodes.findIndex((node) => node.name === 'root'));
  const columns = (matrix) => Object.fromEntries(['x', 'y', 'z', 'at'].map((key, at) => [key, matrix.slice(4 * at, 4 * at + 3)]));
  const { frames } = JSON.parse(oracle('sample', glb, ...which, '--fps', '30'));
  return frames.map((frame) => new Map(joints.map(([node, parent]) => [nodes[node].name, { parent, ...columns(frame.nodes[node]) }])));
}

/** Each frame of one animation, as a function from a joint's name to its place. */
const play = (glb, name) => poses(glb, name).map((pose) => (joint) => pose.get(joint).at);

const distance = (a, b) => Math.hypot(...a.map((x, axis) => x - b[axis]));

function checkPromises(glb) {
  const planted = specs.filter((spec) => spec.plant === 'all');
  let worst = 0;
  for (const frames of planted.map((spec) => play(glb, spec.name))) {
    for (const joint of ['foot_l', 'ball_l', 'foot_r', 'ball_r']) {
      worst = Math.max(worst, ...frames.map((frame) => distance(frame(joint), frames[0](joint))));
    }
  }
  assert.ok(planted.length > 0 && worst < 0.001, `a planted foot moves ${worst} m`);
  const [start, loop] = ['Jump_Big_Start', 'Jump_Big_Loop'].map((name) => play(glb, name));
  for (const joint of ['Head', 'index_04_leaf_l', 'ball_leaf_r']) {
    // The keys are equal to the bit, but three.js rounds a first key and a last one differently.
    for (const end of [start.at(-1), loop.at(-1)]) assert.ok(distance(loop[0](joint), end(joint)) < 1e-7, joint);
  }
  return `planted feet of ${planted.length} clips move at most ${(1000 * worst).toFixed(4)} mm`;
}

/** The guide does not define these figures, so they are reported and not required. */
function nearness(expected, clips) {
  const ratios = [];
  const ranges = { same: 0, other: 0, missed: 0, extra: 0, none: 0, degrees: 0 };
  const range = (text) => /UAL range: (\w+ [xyz]) (-?\d+)°/.exec(text);
  for (const row of expected) {
    const { metrics, warns } = clips.find((clip) => clip.name === row.clip);
    ratios.push(Math.max(metrics.contrast / row.contrast, row.contrast / metrics.contrast));
    const [theirs, ours] = [row.warnings, warns.join(';')].map(range);
    const kind = !theirs ? (ours ? 'extra' : 'none') : !ours ? 'missed' : theirs[1] === ours[1] ? 'same' : 'other';
    ranges[kind]++;
    if (kind === 'same') ranges.degrees = Math.max(ranges.degrees, Math.abs(theirs[2] - ours[2]));
  }
  ratios.sort((a, b) => a - b);
  const near = ratios.filter((ratio) => ratio <= 1.25).length;
  console.log(`contrast: median factor ${ratios[ratios.length >> 1].toFixed(2)}, worst ${ratios.at(-1).toFixed(2)}, ${near} within 1.25`);
  console.log(`range warnings: ${JSON.stringify(ranges)}`);
}

function checkSpecs(body, flags) {
  const glb = join(work, `${body}.glb`);
  const [expected, clips] = [table('expected.tsv'), compile(join(ual, 'specs'), glb, ['--library', ...library, ...flags])];
  const verdicts = clips.map((clip) => `${clip.name} ${clip.ok ? 'pass' : 'fail'} ${clip.seconds}`);
  assert.deepEqual(verdicts.sort(), expected.map((row) => `${row.clip} ${row.verdict} ${row.seconds}`).sort());
  console.log(`${body}: ${clips.length} verdicts and lengths match; ${checkPromises(glb)}`);
  return [expected, clips];
}

/** Compiles one clip that steps through these keys, one a frame, and returns its frames. */
function stepThrough(name, keys, custom = {}) {
  const [spec, glb] = ['json', 'glb'].map((ending) => join(work, `${name}.${ending}`));
  // It plays a metre up, where the floor moves no foot, and is then put down again.
  const layers = [{ additive: true, keys: [{ f: 0, set: { pelvisPos: { y: 1 } } }] }];
  const fields = { name, poses: custom, keys: keys.map((key, f) => ({ ...key, f })), layers, expect: { rom: 360 } };
  writeFileSync(spec, JSON.stringify(fields));
  compile(spec, glb, ['--library', ...library]);
  return poses(glb, name).map((pose) => offset(pose, { pelvisPos: { y: -1 } }));
}

/** Returns the catalogue's poses by name. */
function checkPoses() {
  const rows = table('poses.tsv');
  const frames = stepThrough('Poses', rows.map(({ pose }) => ({ pose })));
  const misses = rows.filter((row, f) => Math.abs(frames[f].get('pelvis').at[1] - row.pelvis_y) > 0.002).map((row) => row.pose);
  console.log(`poses: ${rows.length - misses.length} of ${rows.length} within 2 mm; the others: ${misses.join(', ')}`);
  assert.ok(rows.length === 100 && misses.length <= 2);
  return new Map(rows.map((row, f) => [row.pose, frames[f]]));
}

/** Every key pose of the examples' override layers, before any blend or pass, is where the guide's words put it. */
function checkOffsets(catalogue) {
  const [rest] = poses(library[0]);
  const custom = Object.assign({}, ...specs.map((spec) => spec.poses));
  const named = (name) => (name in custom ? offset(named(custom[name].from), custom[name].set, rest) : catalogue.get(name));
  const layers = specs.flatMap((spec) => [spec, ...(spec.layers ?? [])]).filter((layer) => !layer.additive);
  const keys = layers.flatMap((layer) => layer.keys ?? []).map(({ pose, set }) => ({ pose, set }));
  const frames = stepThrough('Keys', keys, custom);
  let [anchor, worst] = [null, 0];
  for (const [f, { pose, set = {} }] of keys.entries()) {
    const derived = offset(pose ? named(pose) : anchor, set, rest);
    if (pose) anchor = derived;
    worst = Math.max(worst, ...[...derived].map(([name, { at }]) => distance(at, frames[f].get(name).at)));
  }
  console.log(`offsets: every joint of ${keys.length} keys within ${(1000 * worst).toFixed(3)} mm of its derived place`);
  assert.ok(keys.length > 100 && worst < 0.001);
}

/** The library's own clips were made by an animator, so a hand found inside the body there is a false alarm. */
function checkHands(flags) {
  const names = new Set(library.flatMap((glb) => contents(glb).animations.map((animation) => animation.name)));
  const parts = [...names].map((clip) => ({ name: `${clip}_Copy`, base: { clip } }));
  const spec = join(work, 'copies.json');
  writeFileSync(spec, JSON.stringify({ parts, join: false, expect: { rom: 360 } }));
  const { clips } = JSON.parse(run(bin, ['clip', spec, '--library', ...library, '--json', '-', ...flags]));
  assert.equal(clips.length, names.size);
  assert.deepEqual(clips.filter((clip) => clip.codes.includes('hand-inside')).map((clip) => clip.name), []);
  console.log(`hands: none inside the body in the library's ${clips.length} clips`);
}

/** Elbows that are bent and rolled pass, and those bent too far, sideways or backwards fail. */
function checkElbows(flags) {
  const own = ['shrug', 'pray'].map((name) => join(import.meta.dirname, `${name}.json`));
  const bad = [{ lowerarm_l: { bend: 135 } }, { lowerarm_r: { bend: 135 } }, { lowerarm_r: { bend: -80 } }, { lowerarm_r: { bend: 60, yaw: 125 } }];
  const spec = join(work, 'elbows.json');
  writeFileSync(spec, JSON.stringify({ parts: bad.map((set, at) => ({ name: `Bad${at}`, base: 'idle', frames: 2, keys: [{ f: 0, set }] })), join: false }));
  const { stdout } = spawnSync(bin, ['clip', ...own, spec, '--library', ...library, '--json', '-', ...flags], { encoding: 'utf8' });
  assert.deepEqual(JSON.parse(stdout).clips.map((clip) => clip.ok), [true, true, ...bad.map(() => false)], stdout);
}

/** The examples that use targets meet them, by their report and by three.js. */
function checkTargets(body, flags) {
  const glb = join(work, `targets-${body}.glb`);
  const clips = compile(join(checkout, 'reference/figure/clips'), glb, ['--library', ...library, ...flags]);
  const misses = clips.map((clip) => clip.metrics.targetMissCm).filter((miss) => miss !== null);
  assert.ok(misses.length >= 3 && Math.max(...misses) < 2, String(misses));
  // A palm's centre lies three quarters of the way to the knuckle, and a fifth of that way towards where fingers curl.
  const [rest] = poses(glb);
  const along = (joint, vector) => ['x', 'y', 'z'].map((axis) => joint[axis].reduce((sum, part, at) => sum + part * vector[at], 0));
  const palm = (pose, side) => {
    const [hand, knuckle] = [pose.get(`hand_${side}`), pose.get(`middle_01_${side}`)];
    const curl = along(rest.get(`hand_${side}`), rest.get(`middle_01_${side}`).z);
    const out = (at) => curl[0] * hand.x[at] + curl[1] * hand.y[at] + curl[2] * hand.z[at];
    return hand.at.map((part, at) => part + 0.75 * (knuckle.at[at] - part) + 0.2 * distance(knuckle.at, hand.at) * out(at));
  };
  const lift = poses(glb, 'Lift_Box');
  assert.ok(distance(palm(lift[42], 'r'), [-0.15, 1.2, 0.32]) < 0.02);
  for (const pose of lift.slice(18, 73)) assert.ok(distance(palm(pose, 'l'), palm(pose, 'r').map((part, at) => part + [0.3, 0, 0][at])) < 0.02);
  // A palm on the skin is one head's radius from the middle of the head, which lies 10 cm above its joint.
  for (const [name, frame] of [['Hand_To_Face', 26], ['Loose_Arrow', 32]]) {
    const pose = poses(glb, name)[frame];
    const { at, y } = pose.get('Head');
    assert.ok(distance(palm(pose, 'r'), at.map((part, axis) => part + 0.1 * y[axis])) < 0.2, name);
  }
  console.log(`targets: ${body} misses by at most ${Math.max(...misses)} cm in ${misses.length} clips`);
}

nearness(...checkSpecs('mannequin', []));
const female = ['--model', join(ual, 'UAL2_Female.glb')];
checkSpecs('female', female);
checkOffsets(checkPoses());
checkHands([]);
checkHands(female);
const figure = join(checkout, 'reference/figure');
validate(join(figure, 'figure.glb'));
compile(join(figure, 'clips'), join(work, 'figure.glb'), ['--library', join(figure, 'figure.glb')]);
for (const [body, flags] of [['mannequin', []], ['female', female]]) {
  checkElbows(flags);
  checkTargets(body, flags);
}
