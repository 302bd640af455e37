// Reference frames for the cause benchmark: one animation of a rig, blend modes and clipping included.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { atlasFor } from '../../../spine-oracle/src/files.js';
import { draw, sample } from '../oracle.js';
import { encodePng, readPng } from '../png.js';
import { randomFor } from '../random.js';
import { fullestSkin, pagesOf, readJson } from '../reference.js';

const MIN_FRAMES = 6;
const STRIDES = 5;
export const SUPERSAMPLING = 3;

export const frameFile = (dir, animation, index) => join(dir, animation, `f${String(index).padStart(4, '0')}.png`);

const hasEffects = (poses) => poses.some(({ draws }) => draws.some((one) => one.color[3] > 0 && (one.blend !== 'normal' || one.clip)));

/** The mean of each square of pixels. */
export function shrink({ width, height, rgba }, size) {
  const small = new Uint8Array(4 * size.width * size.height);
  for (let at = 0; at < small.length; at++) {
    const [x, y] = [(at >> 2) % size.width, Math.floor((at >> 2) / size.width)];
    let sum = 0;
    for (let tap = 0; tap < SUPERSAMPLING ** 2; tap++) {
      const column = Math.min(SUPERSAMPLING * x + (tap % SUPERSAMPLING), width - 1);
      const row = Math.min(SUPERSAMPLING * y + Math.floor(tap / SUPERSAMPLING), height - 1);
      sum += rgba[4 * (row * width + column) + (at & 3)];
    }
    small[at] = Math.round(sum / SUPERSAMPLING ** 2);
  }
  return { ...size, rgba: small };
}

/** Draws the animation, keeps a few frames, and returns the sidecar. */
async function drawThinned(file, options, kept, count) {
  rmSync(options.out, { recursive: true, force: true });
  await draw(file, options);
  for (let index = 0; index < count; index++) if (!kept.includes(index)) rmSync(frameFile(options.out, options.animation, index));
  const sidecar = readJson(join(options.out, 'frames.json'));
  sidecar.sets[0].written = kept.length;
  writeFileSync(join(options.out, 'frames.json'), JSON.stringify(sidecar));
  return sidecar;
}

/** The first animation that is long enough, or with `effects` the first that has a blend mode or a clip, if any does. */
async function chooseAnimation(file, names, options, effects) {
  let plain = null;
  for (const animation of names) {
    const poses = await sample(file, { ...options, animation });
    if (poses.length < MIN_FRAMES) continue;
    if (!effects || hasEffects(poses)) return { animation, poses };
    plain ??= { animation, poses };
  }
  if (!plain) throw new Error(`${file}: no animation of ${MIN_FRAMES} or more frames`);
  return plain;
}

export async function makeScene(file, dir, seed, max) {
  const [name, skeleton, atlas] = [basename(file, '.json'), readJson(file), atlasFor(file)];
  const skin = fullestSkin(skeleton);
  const names = randomFor(seed, name, 'causes').shuffle(Object.keys(skeleton.animations ?? {}));
  const { animation, poses } = await chooseAnimation(file, names, { atlas, skin }, skeleton.slots.some((slot) => slot.blend));
  const stride = Math.ceil((poses.length - 1) / STRIDES);
  const kept = poses.map(({ index }) => index).filter((index) => index % stride === 0);
  const [sharp, smooth] = [join(dir, 'sharp'), join(dir, 'smooth')];
  const sidecar = await drawThinned(file, { atlas, skin, animation, max, out: sharp }, kept, poses.length);
  await drawThinned(file, { atlas, skin, animation, max: SUPERSAMPLING * max, out: smooth }, kept, poses.length);
  const size = { width: sidecar.viewport.pixelWidth, height: sidecar.viewport.pixelHeight };
  for (const path of kept.map((index) => frameFile(smooth, animation, index))) writeFileSync(path, encodePng(shrink(readPng(path), size)));
  writeFileSync(join(smooth, 'frames.json'), readFileSync(join(sharp, 'frames.json')));
  const shown = new Set(kept.flatMap((index) => poses[index].draws.filter((one) => one.color[3] > 0.2).map((one) => one.slot)));
  const pages = pagesOf(atlas);
  return { name, skeleton, atlas, pages, skin, animation, kept, stride, sharp, smooth, shown, view: sidecar.viewport, effects: hasEffects(poses) };
}
