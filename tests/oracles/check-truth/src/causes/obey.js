// Makes the edits of a report's findings in Spine 4.3 JSON, knowing nothing but the report.
import { nudge, placeRig } from '../edits.js';

const BONE_TIMELINES = /^(rotate|translate|scale|shear)[xy]?$/;
/** A key that is moved to within this of the start, in seconds, goes to the start, as an editor would snap it. */
const START_S = 0.002;

const named = (list, name) => list.find((one) => one.name === name);
const attachmentsIn = (skeleton, slot) => skeleton.skins.flatMap((skin) => Object.entries(skin.attachments?.[slot] ?? {}));
const timelinesOf = (animation, group, name) => ((animation[group] ??= {})[name] ??= {});

function move(target, { shift: [x, y] = [0, 0], rotationDeg = 0, scale = 1, stretch = [1, 1], shear }) {
  nudge(target, { x, y, rotation: rotationDeg, ...(shear && { shearX: shear[0], shearY: shear[1] }) });
  Object.assign(target, { scaleX: (target.scaleX ?? 1) * scale * stretch[0], scaleY: (target.scaleY ?? 1) * scale * stretch[1] });
}

/** Calls `write` with each animation that has keys, and those keys. */
function eachAnimation(skeleton, keys, write) {
  for (const name of new Set(keys.map((key) => key.animation))) write(skeleton.animations[name], keys.filter((key) => key.animation === name));
}

function keyBone(skeleton, { bone, fix }) {
  eachAnimation(skeleton, fix.keys, (animation, keys) => {
    const timelines = timelinesOf(animation, 'bones', bone);
    for (const name of Object.keys(timelines).filter((one) => BONE_TIMELINES.test(one))) delete timelines[name];
    timelines.rotate = keys.map(({ time, values }) => ({ time, value: values.rotation[0] }));
    for (const [timeline, field] of [['translate', 'translation'], ['scale', 'scale'], ['shear', 'shear']]) {
      timelines[timeline] = keys.map(({ time, values }) => ({ time, x: values[field][0], y: values[field][1] }));
    }
  });
}

function place(skeleton, { slot, fix }) {
  for (const [, attachment] of attachmentsIn(skeleton, slot).filter(([name]) => fix.attachments.includes(name))) {
    // Another skin may have a weighted mesh by the same name, which cannot be placed.
    const { vertices, uvs } = attachment;
    if (!vertices) move(attachment, fix);
    else if (vertices.length === uvs?.length) attachment.vertices = vertices.map((value, at) => value + (fix.shift?.[at % 2] ?? 0));
  }
}

function show(skeleton, { slot, fix }) {
  if (fix.keys) {
    return eachAnimation(skeleton, fix.keys, (animation, keys) => {
      timelinesOf(animation, 'slots', slot).attachment = keys.map((key) => ({ time: key.time, name: key.fix.show.attachment }));
    });
  }
  named(skeleton.slots, slot).attachment = fix.show.attachment ?? undefined;
  for (const animation of Object.values(skeleton.animations)) delete animation.slots?.[slot]?.attachment;
}

/** Multiplies a colour, and returns the factors that are left over where it reached white. */
function multiply(owner, factors) {
  const levels = factors.map((factor, at) => parseInt((owner.color ?? 'ffffffff').slice(2 * at, 2 * at + 2), 16) * factor);
  owner.color = levels.map((level) => Math.round(Math.min(level, 255)).toString(16).padStart(2, '0')).join('');
  return levels.map((level) => Math.max(level / 255, 1));
}

function tint(skeleton, { slot, fix }) {
  const rests = attachmentsIn(skeleton, slot).map(([, attachment]) => multiply(attachment, fix.tint));
  multiply(named(skeleton.slots, slot), rests[0]);
}

function reorder({ slots }, { fix: { order } }) {
  const [moved] = slots.splice(slots.indexOf(named(slots, order.slot)), 1);
  slots.splice(slots.indexOf(named(slots, order.beside)) + Number(order.inFront), 0, moved);
}

function retime(node, seconds) {
  if (!Array.isArray(node)) return Object.values(node).forEach((child) => child && typeof child === 'object' && retime(child, seconds));
  const isAtStart = (key) => (key.time ?? 0) + seconds < START_S;
  while (node.length > 1 && isAtStart(node[1])) node.shift();
  for (const key of node) {
    key.time = isAtStart(key) ? 0 : (key.time ?? 0) + seconds;
    if (Array.isArray(key.curve)) key.curve = key.curve.map((value, at) => (at % 2 ? value : value + seconds));
  }
}

export function obey(skeleton, findings) {
  for (const finding of findings) {
    const { code, fix } = finding;
    if (code === 'bone-setup') move(named(skeleton.bones, finding.bone), fix);
    else if (code === 'bone-key') keyBone(skeleton, finding);
    else if (code === 'slot-placement') place(skeleton, finding);
    else if (code === 'timing') retime(skeleton.animations[fix.animation], fix.seconds);
    else if (code === 'rig-placement') placeRig(skeleton, { scale: fix.scale, x: fix.shift[0], y: fix.shift[1] });
    else if (fix.show) show(skeleton, finding);
    // No planted fault needs keys for a colour or the draw order, so a report that gives some is left to fail.
    else if (fix.tint && !fix.keys) tint(skeleton, finding);
    else if (fix.order && !fix.keys) reorder(skeleton, finding);
  }
}
