// Plants one fault that shows, and judges the first finding.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeCandidate } from '../cases.js';
import { readPng } from '../png.js';
import { randomFor } from '../random.js';
import { PLANTS } from './plants.js';
import { rebuild, renamed } from './rebuild.js';
import { frameFile } from './scenes.js';

const ATTEMPTS = 8;
/** A fault shows if it changes this many pixels of some frame by more than 8 levels. */
const SHOWS_PX = 40;
const NEAR_PX = 3;

export const VARIANTS = {
  sharp: { frames: 'sharp' },
  antialiased: { frames: 'smooth' },
  rebuilt: { frames: 'sharp', rebuilt: true },
};

/** The kept frames of a candidate, as the binary draws them in the reference's box. */
export function drawnFrames(bin, dir, scene) {
  const out = `${dir}.frames`;
  const flags = ['--animation', scene.animation, '--stride', scene.stride, '--viewport-from', scene.sharp, '--out', out];
  spawnSync(bin, ['render', dir, ...flags, ...(scene.skin ? ['--skin', scene.skin] : [])], { stdio: 'ignore' });
  const files = scene.kept.map((index) => frameFile(out, scene.animation, index));
  return files.every((file) => existsSync(file)) ? files.map(readPng) : null;
}

function changedPixels(before, after) {
  const changed = [];
  for (let at = 0; at < before.rgba.length; at += 4) {
    if ([0, 1, 2].some((c) => Math.abs(before.rgba[at + c] - after.rgba[at + c]) > 8)) changed.push([(at / 4) % before.width, Math.floor(at / 4 / before.width)]);
  }
  return changed;
}

/** The candidate's folder and its truth, or null if no such fault shows in this rig. */
export function makeCase(bin, scene, clean, { work, seed, kind, variant, plant = PLANTS[kind] }) {
  const [dir, random] = [join(work, `${variant}-${kind}`), randomFor(seed, scene.name, kind, variant)];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const skeleton = structuredClone(scene.skeleton);
    const truth = plant(skeleton, { random, scene });
    if (!truth) continue;
    if (VARIANTS[variant].rebuilt) rebuild(skeleton);
    writeCandidate(dir, skeleton, scene, false);
    const changed = drawnFrames(bin, dir, scene)?.map((frame, at) => changedPixels(clean[at], frame));
    if (!changed?.some((pixels) => pixels.length >= SHOWS_PX)) continue;
    const name = truth.name && VARIANTS[variant].rebuilt ? renamed(truth.name) : truth.name;
    return { dir, skeleton, truth: { ...truth, name }, changed: truth.orPlace ? Object.fromEntries(scene.kept.map((index, at) => [index, changed[at]])) : null };
  }
  return null;
}

/** Whether a finding has the fault's code and names its bone or slot, outright or as one that would look the same. */
export function names(finding, { truth, changed }) {
  if (!truth.codes.includes(finding?.code)) return false;
  const named = [finding.bone, finding.slot, ...finding.equivalents, ...(finding.code === 'draw-order' ? [finding.otherSlot] : [])];
  const isAtPlace = ({ frame, x, y }) => changed[frame].some(([i, j]) => Math.hypot(i - x, j - y) <= NEAR_PX);
  return !truth.name || named.includes(truth.name) || Boolean(truth.orPlace && finding.place && isAtPlace(finding.place));
}
