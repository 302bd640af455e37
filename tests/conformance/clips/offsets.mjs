// The guide's offsets (its §4 and trap 8), worked out on world-space points and axes, with none of rigfarm's code.
// A pose is a Map, parents first, from a joint's name to {parent, at, x, y, z}; a bone points along its y.
import assert from 'node:assert/strict';

const [LEFT, UP, FRONT] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const WORDS = ['aim', 'bend', 'fwd', 'up', 'left', 'out', 'yaw', 'lean', 'twist'];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const scaled = (a, factor) => a.map((part) => part * factor);
const sum = (...vectors) => vectors.reduce((a, b) => a.map((part, axis) => part + b[axis]));
const angle = (a, b) => Math.atan2(Math.hypot(...cross(a, b)), dot(a, b));

/** Rodrigues' formula. */
function rotated(vector, about, radians) {
  const axis = scaled(about, 1 / Math.hypot(...about));
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return sum(scaled(vector, cos), scaled(cross(axis, vector), sin), scaled(axis, dot(axis, vector) * (1 - cos)));
}

/** Replaces a joint and all below it with what `move` makes of each. */
function moveLimb(pose, top, move) {
  const limb = new Set([top]);
  for (const [name, joint] of pose) {
    if (name !== top && !limb.has(joint.parent)) continue;
    limb.add(name);
    pose.set(name, { ...joint, ...move(joint) });
  }
}

function turn(pose, name, axis, radians) {
  if (Math.abs(radians) < 1e-9) return;
  const [pivot, spin] = [pose.get(name).at, (vector) => rotated(vector, axis, radians)];
  moveLimb(pose, name, ({ at, x, y, z }) => ({ at: sum(pivot, spin(sum(at, scaled(pivot, -1)))), x: spin(x), y: spin(y), z: spin(z) }));
}

/** Rolls an upper arm or thigh so that its hinge is where the shortest swing from the T-pose would put it. */
function untwist(pose, rest, name) {
  const bone = pose.get(name);
  const [then, now] = [rest.get(bone.parent), pose.get(bone.parent)];
  const carried = (vector) => sum(...['x', 'y', 'z'].map((axis) => scaled(now[axis], dot(then[axis], vector))));
  const [hinge, tip] = [carried(rest.get(name).x), carried(rest.get(name).y)];
  const wanted = rotated(hinge, cross(tip, bone.y), angle(tip, bone.y));
  turn(pose, name, bone.y, Math.atan2(dot(cross(bone.x, wanted), bone.y), dot(bone.x, wanted)));
}

/** A new pose: `start` after one `set`. */
export function offset(start, set, rest) {
  const pose = new Map(start);
  const { pelvisPos = {}, ...bones } = set;
  for (const [name, words] of Object.entries(bones)) {
    assert.ok(pose.has(name) && Object.keys(words).every((word) => WORDS.includes(word)), `cannot derive ${name}`);
  }
  moveLimb(pose, 'pelvis', ({ at }) => ({ at: sum(at, ['x', 'y', 'z'].map((axis) => pelvisPos[axis] ?? 0)) }));
  for (const name of [...pose.keys()].filter((joint) => joint in bones)) {
    for (const word of WORDS.filter((one) => one in bones[name])) {
      const [{ x, y }, value] = [pose.get(name), bones[name][word]];
      const toward = { aim: value, fwd: FRONT, up: UP, left: LEFT, out: scaled(LEFT, name.endsWith('_l') ? 1 : -1) }[word];
      const axis = toward ? cross(y, toward) : { bend: x, twist: y, yaw: UP, lean: scaled(FRONT, -1) }[word];
      turn(pose, name, axis, word === 'aim' ? angle(y, value) : (value * Math.PI) / 180);
    }
    if (/^(upperarm|thigh)/.test(name)) untwist(pose, rest, name);
  }
  return pose;
}
