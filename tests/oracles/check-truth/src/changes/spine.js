// Edits of a Spine export: one value of each sort that a game can read, and edits that change nothing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { atlasFor } from '../../../spine-oracle/src/files.js';
import { writeCandidate } from '../cases.js';
import { encodePng } from '../png.js';
import { pagesOf, readJson } from '../reference.js';

const WIDER = 301;
const AMOUNTS = /^(x|y|rotation|scale[XY]|shear[XY]|length|value|float|softness|position|spacing|inertia|strength|damping)$/;

/** Two animations, and the parts that only game code reads. */
function prepare(skeleton, random) {
  const applied = (skeleton.constraints ?? []).map((one) => one.animation).filter(Boolean);
  const moving = Object.keys(skeleton.animations).filter((name) => skeleton.animations[name].bones && !applied.includes(name));
  const kept = random.shuffle(moving).slice(0, 2);
  skeleton.animations = Object.fromEntries([...kept, ...applied].map((name) => [name, skeleton.animations[name]]));
  const bone = skeleton.bones.at(-1).name;
  skeleton.bones.push({ name: 'socket', parent: bone, x: 7 });
  skeleton.slots.push({ name: 'hurt', bone, attachment: 'hurt' }, { name: 'muzzle-at', bone, attachment: 'muzzle-at' });
  const skin = skeleton.skins.find((one) => one.name === 'default') ?? skeleton.skins[0];
  const [slot, shown] = Object.entries(skin.attachments).find(([, all]) => Object.values(all).some((one) => one.width && !one.sequence && !one.source && !one.parent));
  const [key, art] = Object.entries(shown).find(([, one]) => one.width);
  skin.attachments[slot]['spare-art'] = { ...art, name: undefined, path: art.path ?? art.name ?? key };
  skin.attachments.hurt = { hurt: { type: 'boundingbox', vertexCount: 3, vertices: [0, 0, 40, 0, 0, 40] } };
  skin.attachments['muzzle-at'] = { 'muzzle-at': { type: 'point', x: 30 } };
  skeleton.events = { ...skeleton.events, footfall: {} };
  skeleton.animations[kept[0]].events = [{ time: 0, name: 'footfall', int: 1 }];
  return { animation: kept[0], skin: skeleton.skins.indexOf(skin), slot, applied };
}

/** Each number and colour, with the object that holds it and the sort of place it is in. */
function* values(node, path, sort, name) {
  for (const [key, child] of Object.entries(node)) {
    const listed = Array.isArray(node);
    const named = !listed && ((path[0] === 'animations' && [1, 3].includes(path.length)) || (path[0] === 'skins' && [3, 4].includes(path.length)));
    const owner = named && path.length === 3 ? key : path.length === 1 && path[0] !== 'skins' ? (child.name ?? name) : name;
    if (child && typeof child === 'object') yield* values(child, [...path, key], `${sort}.${listed || named ? '*' : key}`, owner);
    else if (AMOUNTS.test(key) && typeof child === 'number') yield { path: [...path, key], sort: `${sort}.${key}`, name, change: (value) => value + 0.3 };
    else if (key === 'color' && path[0] !== 'bones' && (path[0] !== 'skins' || node.width)) yield { path: [...path, key], sort: `${sort}.${key}`, name, change: flipRed };
  }
}

const flipRed = (colour) => (parseInt(colour.slice(0, 2), 16) ^ 0x20).toString(16).padStart(2, '0') + colour.slice(2);

function sweep(skeleton, random, applied) {
  const all = ['bones', 'slots', 'constraints', 'skins', 'animations'].flatMap((top) => [...values(skeleton[top] ?? {}, [top], top)]);
  const oneOfEach = new Map(random.shuffle(all.filter(({ path }) => !path.includes('attachments') || path[0] === 'skins')).map((one) => [one.sort, one]));
  return [...oneOfEach.values()].map(({ path, sort, name, change }) => ({
    kind: sort,
    name,
    animation: path[0] === 'animations' && !applied.includes(path[1]) ? path[1] : undefined,
    edit: (copy) => {
      const holder = path.slice(0, -1).reduce((node, key) => node[key], copy);
      holder[path.at(-1)] = change(holder[path.at(-1)]);
    },
  }));
}

/** Widens each page with empty texels, as a packer does when other art joins the page. */
function widenPages(folder, pages) {
  for (const [name, { width, height, rgba }] of pages) {
    const wide = new Uint8Array((width + WIDER) * height * 4);
    for (let y = 0; y < height; y++) wide.set(rgba.subarray(y * width * 4, (y + 1) * width * 4), y * (width + WIDER) * 4);
    writeFileSync(join(folder, name), encodePng({ width: width + WIDER, height, rgba: wide }));
  }
  const atlas = join(folder, 'skeleton.atlas');
  writeFileSync(atlas, readFileSync(atlas, 'utf8').replace(/(\.png\s+size: *)(\d+)/g, (_, before, width) => before + (Number(width) + WIDER)));
}

export function spineSubject(file, random) {
  const skeleton = readJson(file);
  const atlas = atlasFor(file);
  const art = { atlas, pages: pagesOf(atlas) };
  const { animation, skin, slot, applied } = prepare(skeleton, random);
  const [clip, parts] = [(copy) => copy.animations[animation], (copy) => copy.skins[skin].attachments];
  const root = skeleton.bones[0].name;
  const edits = [
    ...sweep(skeleton, random, applied),
    { kind: 'event-value', name: 'footfall', animation, edit: (copy) => (clip(copy).events[0].int = 2) },
    { kind: 'event-removed', name: 'footfall', animation, edit: (copy) => delete clip(copy).events },
    { kind: 'hit-box', name: 'hurt', edit: (copy) => (parts(copy).hurt.hurt.vertices[2] = 90) },
    { kind: 'point', name: 'muzzle-at', edit: (copy) => (parts(copy)['muzzle-at']['muzzle-at'].x = -30) },
    { kind: 'socket-removed', name: 'socket', edit: (copy) => copy.bones.pop() },
    { kind: 'unworn-attachment-removed', name: 'spare-art', edit: (copy) => delete parts(copy)[slot]['spare-art'] },
    { kind: 'pop-between-frames', name: root, animation, edit: (copy) => ((clip(copy).bones[root] ??= {}).shear = [{ time: 0.02 }, { time: 0.04, x: 40 }, { time: 0.06 }]) },
    { kind: 'written-out-defaults', harmless: true, edit: (copy) => copy.bones.forEach((bone) => ([bone.scaleX, bone.shearY] = [bone.scaleX ?? 1, bone.shearY ?? 0])) },
    { kind: 'editor-only-fields', harmless: true, edit: (copy) => ([copy.skeleton.hash, copy.skeleton.audio, copy.bones[0].color] = ['other', './sound', '123456ff']) },
    { kind: 'animations-reordered', harmless: true, edit: (copy) => (copy.animations = Object.fromEntries(Object.entries(copy.animations).reverse())) },
    { kind: 'pages-widened', harmless: true, edit: () => {}, after: (folder) => widenPages(folder, art.pages) },
  ];
  const writer = ({ edit, after }) => (folder) => {
    const copy = structuredClone(skeleton);
    edit?.(copy);
    writeCandidate(folder, copy, art);
    after?.(folder);
  };
  return { write: writer({}), changes: edits.map((one) => ({ ...one, write: writer(one) })) };
}
