// Skia's pictures of a candidate, which alone decide whether it is wrong.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { frameFile, shrink, SUPERSAMPLING } from '../causes/scenes.js';
import { draw } from '../oracle.js';
import { encodePng, readPng } from '../png.js';
import { readJson } from '../reference.js';

export const GREY = 232;
const BAD_LEVELS = 48;
const COLOURS = [0, 1, 2];

/** Draws a candidate's only animation into `out`. */
export async function drawFrames(dir, out, options) {
  await draw(join(dir, 'skeleton.json'), { ...options, out });
  const { sets: [set], viewport } = readJson(join(out, 'frames.json'));
  const files = Array.from({ length: set.written }, (_, index) => frameFile(out, set.dir, index));
  return { out, viewport, files, frames: files.map(readPng) };
}

/** The frames of `sharp` again, antialiased. */
export async function drawSmooth(dir, out, options, sharp) {
  const large = await drawFrames(dir, out, { ...options, max: SUPERSAMPLING * options.max });
  const size = { width: sharp.viewport.pixelWidth, height: sharp.viewport.pixelHeight };
  large.frames.forEach((frame, index) => writeFileSync(large.files[index], encodePng(shrink(frame, size))));
  copyFileSync(join(sharp.out, 'frames.json'), join(out, 'frames.json'));
  return out;
}

function badShare(truth, own) {
  let ink = 0;
  let bad = 0;
  for (let at = 0; at < truth.length; at += 4) {
    ink += COLOURS.some((channel) => truth[at + channel] !== GREY);
    bad += COLOURS.some((channel) => Math.abs(truth[at + channel] - own[at + channel]) > BAD_LEVELS);
  }
  return bad / (ink || 1);
}

/** The worst frame's badly wrong pixels, over the reference's ink. A short animation holds its last frame. */
export const worstBadShare = (truth, own) => Math.max(...truth.map((frame, index) => badShare(frame.rgba, (own[index] ?? own.at(-1)).rgba)));
