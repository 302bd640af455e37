// Poses the compiler's output in the official runtime, beside what it should equal. Run by ../specs.sh.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import process from 'node:process';

const [bin, corpus, work, oracle] = process.argv.slice(2);
const { compare } = await import(join(oracle, 'compare.js'));
const { atlasFor } = await import(join(oracle, 'files.js'));
const { animationsOf, loadRig } = await import(join(oracle, 'load.js'));
const { sample } = await import(join(oracle, 'sample.js'));

const json = (file) => JSON.parse(readFileSync(file, 'utf8'));
const built = (name) => join(work, 'built', name, 'skeleton.json');
const rigfarm = (...args) => execFileSync(bin, args, { stdio: ['ignore', 'pipe', 'inherit'] });
const say = (line) => process.stdout.write(`${line}\n`);

/** A page is named by the way to it, which depends on where the atlas is. */
function posed(rig, animation, skin, fps) {
  const dump = sample(rig, animation, skin, fps);
  for (const draw of dump.frames.flatMap((frame) => frame.draws)) draw.page = basename(draw.page);
  return dump;
}

/** Every animation, in no skin and in every named one. Returns the count of those, and the worst distance. */
async function assertPosesAlike(reference, atlas, candidate) {
  const [want, got] = [await loadRig(reference, atlas), await loadRig(candidate)];
  assert.deepEqual(animationsOf(got).sort(), animationsOf(want).sort());
  const skins = [null, ...want.data.skins.map((skin) => skin.name).filter((name) => name !== 'default')];
  let worst = 0;
  for (const skin of skins) {
    for (const animation of animationsOf(want)) {
      const fps = skin !== null && skins.length > 4 ? 3 : 12;
      const found = compare(posed(want, animation, skin, fps), posed(got, animation, skin, fps), 0.01);
      assert.ok(!found.first, `${reference} ${animation} skin=${skin}: ${found.first}`);
      worst = Math.max(worst, found.worst);
    }
  }
  return `${skins.length * animationsOf(want).length} cases, worst ${worst.toPrecision(2)}`;
}

/** Whether `got` has all that `want` states. An object stands for some of an array's items. */
function assertHolds(want, got, where) {
  if (typeof want === 'number') assert.ok(Math.abs(want - got) <= 0.001, `${where} is ${got}, not ${want}`);
  else if (want === null || typeof want !== 'object') assert.equal(got, want, where);
  else {
    if (Array.isArray(want)) assert.equal(got?.length, want.length, `${where}.length`);
    for (const [key, value] of Object.entries(want)) assertHolds(value, got?.[key], `${where}.${key}`);
  }
}

for (const name of ['drop', 'pendulum-and-block']) {
  const golden = join(corpus, 'rigc', name, 'expected/skeleton.json');
  say(`golden ${name}: ${await assertPosesAlike(golden, atlasFor(built(name)), built(name))}`);
}
const withoutFolders = (file) => readFileSync(file, 'utf8').replaceAll(/^.*\//gm, '');
assert.equal(withoutFolders(atlasFor(built('drop'))), withoutFolders(join(corpus, 'rigc/drop/expected/skeleton.atlas')));
assert.deepEqual(Object.keys(json(built('look')).animations), ['sweep', 'tilt', 'turn']);
assert.equal(json(built('look')).constraints.length, 3);
const light = json(built('pendulum-and-block')).animations.light.bones;
const held = Object.values(light).flatMap(Object.values).flat().filter((key) => key.curve === 'stepped');
assert.ok(held.some((key) => key.time === 1.333333));

const specs = join(import.meta.dirname, '../../cli/author/specs');
for (const name of Object.keys(json(join(specs, 'cuts.json')))) {
  const [rig, expectations] = [await loadRig(built(name)), json(join(specs, name, 'expected.json'))];
  for (const { why, animation, skin = null, time, ...want } of expectations) {
    const frame = posed(rig, animation, skin, 4).frames[4 * time];
    const points = ({ vertices }) => vertices.flatMap((x, index) => (index % 2 ? [] : [[x, vertices[index + 1]]]));
    const draws = frame.draws.map((draw) => [draw.slot, { ...draw, image: draw.page, points: points(draw) }]);
    assertHolds(want, { ...frame, order: draws.map(([slot]) => slot), draws: Object.fromEntries(draws) }, `${name}: ${why} `);
  }
  say(`own ${name}: ${expectations.length} derived poses hold`);
}

/** The synthetic skeletons stretch their regions, which a spec says with a scale. */
function unstretched(file, atlas) {
  const skeleton = json(file);
  for (const [placeholder, it] of skeleton.skins.flatMap((skin) => Object.values(skin.attachments).flatMap(Object.entries))) {
    const region = (it.type ?? 'region') === 'region' && atlas.findRegion(it.path ?? it.name ?? placeholder);
    if (!region) continue;
    const [width, height] = [region.originalWidth, region.originalHeight];
    Object.assign(it, { width, height, scaleX: ((it.scaleX ?? 1) * it.width) / width, scaleY: ((it.scaleY ?? 1) * it.height) / height });
  }
  const copy = join(work, basename(file));
  writeFileSync(copy, JSON.stringify(skeleton));
  return copy;
}

// Older and binary exports are judged in the runtime of their own version.
const others = ['4.3/coin/coin-pro.skel', '4.2/speedy/speedy-ess.skel', '4.1/goblins/goblins-pro.json', '4.0/goblins/goblins-ess.skel', '3.8/windmill/windmill-ess.json'];
for (const path of others) {
  const file = join(corpus, 'spine', path);
  const out = join(work, 'translated', basename(path));
  const atlas = atlasFor(file);
  rigfarm('ingest', file, '--out', `${out}-specs`, '--art', 'none');
  rigfarm('build', `${out}-specs`, '--atlas-in', atlas, '--out', out);
  say(`round trip ${path}: ${await assertPosesAlike(file, atlas, join(out, 'skeleton.json'))}`);
}

const exports = join(corpus, 'spine/4.3');
for (const path of readdirSync(exports, { recursive: true }).filter((path) => path.endsWith('.json')).sort()) {
  // It fills one placeholder both by default and in a skin, which the editor cannot, and so a spec may not.
  if (path === 'synthetic/slots.json') continue;
  const [file, out] = [join(exports, path), join(work, 'again', basename(path, '.json'))];
  const atlas = atlasFor(file);
  const source = path.startsWith('synthetic') ? unstretched(file, (await loadRig(file)).runtime.atlas(readFileSync(atlas, 'utf8'))) : file;
  rigfarm('ingest', source, '--out', `${out}-specs`, '--art', 'none');
  rigfarm('build', '--rig', `${out}-specs/rig.json`, '--motion', `${out}-specs/motion.json`, '--atlas-in', atlas, '--out', out);
  say(`round trip ${path}: ${await assertPosesAlike(file, atlas, join(out, 'skeleton.json'))}`);
}
