// Edits that make a rig wrong, if they show.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attachmentsOf } from '../edits.js';
import { encodePng } from '../png.js';
import { GREY } from './pictures.js';

export const timelinesOf = (node) => (Array.isArray(node) ? [node] : Object.values(node).flatMap(timelinesOf));

export const lengthOf = (animation) => Math.max(...timelinesOf(animation).flat().map((key) => key.time ?? 0));

const onlyAnimation = (skeleton) => Object.values(skeleton.animations)[0];

function tint(skeleton, isChosen, color) {
  for (const [slot, one] of attachmentsOf(skeleton)) if (isChosen(slot) && one.width) one.color = color;
}

function cut(skeleton, seconds) {
  for (const keys of timelinesOf(skeleton.animations)) {
    keys.splice(0, keys.length, ...keys.filter((key, index) => !index || (key.time ?? 0) <= seconds));
    keys[0].time = Math.min(keys[0].time ?? 0, seconds);
    delete keys.at(-1).curve;
  }
}

function reverseOrder(skeleton) {
  skeleton.slots.reverse();
  delete onlyAnimation(skeleton).drawOrder;
}

/** [name, edit] pairs for a skeleton that has one animation. */
export function wrongEdits(skeleton, random) {
  const slots = random.shuffle(skeleton.slots.filter((slot) => slot.attachment).map((slot) => slot.name));
  return [
    ...slots.slice(0, 8).map((name) => [`hide ${name}`, (copy) => tint(copy, (slot) => slot === name, 'ffffff00')]),
    ...slots.slice(-3).map((name) => [`only ${name}`, (copy) => tint(copy, (slot) => slot !== name, 'ffffff00')]),
    ...slots.slice(-4).map((name) => [`tint ${name}`, (copy) => tint(copy, (slot) => slot === name, 'ff8080ff')]),
    ['reverse order', reverseOrder],
    ['mirror', (copy) => (copy.bones[0].scaleX = -(copy.bones[0].scaleX ?? 1))],
    ['no deform', (copy) => delete onlyAnimation(copy).attachments],
    ['no slot keys', (copy) => delete onlyAnimation(copy).slots],
    ['first keys only', (copy) => cut(copy, 0)],
    ['first half only', (copy) => cut(copy, lengthOf(onlyAnimation(copy)) / 2)],
  ];
}

/** Puts a quad in the background's colour behind a candidate that has been written. It changes no pixel. */
export function addBackdrop({ skeleton, dir }) {
  skeleton.slots.unshift({ name: 'backdrop', bone: skeleton.bones[0].name, attachment: 'backdrop' });
  skeleton.skins[0].attachments.backdrop = { backdrop: { width: 20000, height: 20000 } };
  const rgba = new Uint8Array(64).map((_, at) => (at % 4 === 3 ? 255 : GREY));
  writeFileSync(join(dir, 'skeleton.json'), JSON.stringify(skeleton));
  writeFileSync(join(dir, 'backdrop.png'), encodePng({ width: 4, height: 4, rgba }));
  appendFileSync(join(dir, 'skeleton.atlas'), '\n\nbackdrop.png\nsize: 4,4\nbackdrop\nbounds: 0,0,4,4\n');
}
