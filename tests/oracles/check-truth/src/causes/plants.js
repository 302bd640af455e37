// Single faults. Each edits a copy of the skeleton, and says which first finding would name it.
import { attachmentsOf, delay, nudge, placeRig } from '../edits.js';
import { limbsOf, offset } from '../faults.js';
import { FPS } from '../reference.js';

const isRegion = (attachment) => (attachment.type ?? 'region') === 'region';
const shownSlots = (skeleton, scene) => skeleton.slots.filter((slot) => scene.shown.has(slot.name));
const regionsOf = (skeleton, slot) => attachmentsOf(skeleton).filter(([name, one]) => name === slot?.name && isRegion(one)).map(([, one]) => one);
const regionSlots = (skeleton, scene) => shownSlots(skeleton, scene).filter((slot) => regionsOf(skeleton, slot).length);

export function freeLimbs(skeleton) {
  const solved = (skeleton.constraints ?? []).filter((one) => one.type === 'ik').flatMap((one) => one.bones);
  return limbsOf(skeleton).filter((limb) => !solved.includes(limb.name));
}

/** The slot has its attachments, and never shows one. */
export function hide(skeleton, name) {
  delete skeleton.slots.find((slot) => slot.name === name).attachment;
  for (const animation of Object.values(skeleton.animations)) delete animation.slots?.[name]?.attachment;
}

export function removeArt(skeleton, name) {
  hide(skeleton, name);
  for (const skin of skeleton.skins) delete skin.attachments?.[name];
  for (const slots of Object.values(skeleton.animations).flatMap((animation) => Object.values(animation.attachments ?? {}))) delete slots[name];
}

/** Adds to the middle half of some rotation keys. */
export function nudgeKeys(keys, degrees) {
  const edge = Math.max(1, Math.floor(keys.length / 4));
  for (const [at, one] of keys.entries()) {
    const [isOff, nextIsOff] = [at, at + 1].map((place) => place >= edge && place < keys.length - edge);
    if (isOff) nudge(one, { value: degrees });
    if (Array.isArray(one.curve)) [one.curve[1], one.curve[3]] = [one.curve[1] + isOff * degrees, one.curve[3] + nextIsOff * degrees];
  }
}

function turn(skeleton, { random }) {
  const bone = random.pick(freeLimbs(skeleton));
  if (bone) nudge(bone, { rotation: random.sign() * random.between(6, 20) });
  return bone && { codes: ['bone-setup'], name: bone.name };
}

function shift(skeleton, { random, scene }) {
  const bone = random.pick(limbsOf(skeleton));
  if (bone) nudge(bone, offset(random, random.between(2, 12) / scene.view.scale));
  return bone && { codes: ['bone-setup'], name: bone.name };
}

function key(skeleton, { random, scene }) {
  const keysOf = (bone) => skeleton.animations[scene.animation].bones?.[bone.name]?.rotate ?? [];
  const bone = random.pick(freeLimbs(skeleton).filter((limb) => keysOf(limb).length >= 3));
  if (!bone) return null;
  nudgeKeys(keysOf(bone), random.sign() * random.between(8, 20));
  return { codes: ['bone-key'], name: bone.name };
}

// A slot that is alone on its bone may as well be named by that bone.
const PLACEMENT = ['slot-placement', 'bone-setup'];

function slide(skeleton, { random, scene }) {
  const [slot, amounts] = [random.pick(regionSlots(skeleton, scene)), offset(random, random.between(2, 12) / scene.view.scale)];
  for (const region of regionsOf(skeleton, slot)) nudge(region, amounts);
  return slot && { codes: PLACEMENT, name: slot.name };
}

function scale(skeleton, { random, scene }) {
  const [slot, factor] = [random.pick(regionSlots(skeleton, scene)), random.between(1.1, 1.25) ** random.sign()];
  for (const region of regionsOf(skeleton, slot)) Object.assign(region, { scaleX: (region.scaleX ?? 1) * factor, scaleY: (region.scaleY ?? 1) * factor });
  return slot && { codes: PLACEMENT, name: slot.name };
}

/** Longer along one axis, and shorter along the other. */
function squash(skeleton, { random, scene }) {
  const [slot, factor] = [random.pick(regionSlots(skeleton, scene)), random.between(1.08, 1.2) ** random.sign()];
  for (const region of regionsOf(skeleton, slot)) Object.assign(region, { scaleX: (region.scaleX ?? 1) * factor, scaleY: (region.scaleY ?? 1) / factor });
  return slot && { codes: PLACEMENT, name: slot.name };
}

/** A rig that draws nothing is refused outright, so another slot must be left. */
function hidden(skeleton, { random, scene }) {
  if (scene.shown.size < 2) return null;
  const slot = random.pick(shownSlots(skeleton, scene));
  hide(skeleton, slot.name);
  return { codes: ['part-missing'], name: slot.name };
}

/** The slot's attachments are gone too, so the candidate has no name for what is missing: it is judged by its place. */
function missing(skeleton, context) {
  const truth = hidden(skeleton, context);
  if (!truth) return null;
  removeArt(skeleton, truth.name);
  return { ...truth, orPlace: true };
}

/** A copy of a region, in a new topmost slot. */
function extra(skeleton, { random, scene }) {
  const slot = random.pick(regionSlots(skeleton, scene).filter((one) => !one.blend));
  const skin = skeleton.skins.find((one) => [scene.skin, 'default'].includes(one.name) && one.attachments?.[slot?.name]);
  const [placeholder, region] = Object.entries(skin?.attachments[slot.name] ?? {}).find(([, one]) => isRegion(one)) ?? [];
  if (!region) return null;
  const copy = structuredClone(region);
  nudge(copy, offset(random, random.between(30, 60) / scene.view.scale));
  skin.attachments.stray = { [placeholder]: copy };
  skeleton.slots.push({ name: 'stray', bone: slot.bone, attachment: placeholder });
  return { codes: ['part-extra'], name: 'stray' };
}

function tint(skeleton, { random, scene }) {
  const slot = random.pick(shownSlots(skeleton, scene));
  const factors = random.shuffle([random.between(0.6, 0.9), random.between(0.75, 1), 1]);
  const channel = (color, at) => Math.round(parseInt(color.slice(2 * at, 2 * at + 2), 16) * factors[at]).toString(16).padStart(2, '0');
  for (const [, one] of attachmentsOf(skeleton).filter(([name]) => name === slot.name)) {
    const color = one.color ?? 'ffffffff';
    one.color = [0, 1, 2].map((at) => channel(color, at)).join('') + color.slice(6);
  }
  return { codes: ['tint'], name: slot.name };
}

/** One slot moves a few places. Draw order keys would be spoilt by that, so animations that have them are left out. */
function order(skeleton, { random, scene }) {
  if (skeleton.animations[scene.animation].drawOrder) return null;
  for (const animation of Object.values(skeleton.animations)) delete animation.drawOrder;
  const shown = shownSlots(skeleton, scene);
  const slot = random.pick(shown);
  const other = shown[shown.indexOf(slot) + random.sign() * Math.ceil(random.between(0, 4))];
  if (!other) return null;
  skeleton.slots.splice(skeleton.slots.indexOf(other), 0, ...skeleton.slots.splice(skeleton.slots.indexOf(slot), 1));
  return { codes: ['draw-order'], name: slot.name };
}

function late(skeleton, { random }) {
  const seconds = random.between(0.7, 2) / FPS;
  for (const animation of Object.values(skeleton.animations)) delay(animation, seconds);
  return { codes: ['timing'] };
}

function place(skeleton, { random, scene }) {
  placeRig(skeleton, { scale: random.between(1.1, 1.6) ** random.sign(), ...offset(random, 0.2 * scene.view.width) });
  return { codes: ['rig-placement'] };
}

export const PLANTS = { turn, shift, key, slide, scale, squash, hidden, missing, extra, tint, order, late, place };
