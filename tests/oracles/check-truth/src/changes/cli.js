// Accepts a rig, and holds a default `regress` to what is known of each edit of it.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runCommand } from '../command.js';
import { randomFor } from '../random.js';
import { tallyGroups } from '../tally.js';
import { gltfSubject } from './gltf.js';
import { spineSubject } from './spine.js';

const USAGE = 'usage: change-truth --bin RIGFARM [--seed 1] [--work DIR] SKELETON.json|MODEL.glb...';

/** An edit has a `kind`, may be `harmless`, and may give the `name` to report and the one `animation` that it touches. */
function judge({ kind, harmless, name, animation }, status, out) {
  const result = (group, holds, fault) => ({ group, kind, fault: holds ? null : fault });
  if (harmless) return [result('harmless', status === 0, `exit ${status}`)];
  const cases = [result('caught', status === 1, `exit ${status}`)];
  if (status !== 1) return cases;

  const rows = readFileSync(join(out, 'results.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
  const changed = rows.filter((row) => row.status !== 'unchanged');
  const other = changed.find((row) => row.animation && row.animation !== animation);
  if (name) cases.push(result('named', JSON.stringify(changed).includes(JSON.stringify(name).slice(1, -1)), `"${name}" is not named`));
  if (animation) cases.push(result('contained', !other, `"${other?.animation}" was not touched`));
  return cases;
}

function runRig({ bin, seed }, file, work) {
  const subject = (file.endsWith('.glb') ? gltfSubject : spineSubject)(file, randomFor(seed, basename(file), 'regress'));
  const assets = join(work, 'assets');
  const out = join(work, 'out');
  const regress = (...more) => spawnSync(bin, ['regress', assets, '--baseline', join(work, 'baseline'), '--out', out, ...more], { encoding: 'utf8' });
  subject.write(assets);
  const accepted = regress('--accept');
  if (accepted.status !== 0) throw new Error(`${file} was not accepted: ${accepted.stdout}${accepted.stderr}`);

  const cases = subject.changes.flatMap((edit) => {
    rmSync(assets, { recursive: true });
    edit.write(assets);
    return judge(edit, regress().status, out);
  });
  for (const { group, kind, fault } of cases) if (fault) console.log(`FAIL ${basename(file)} ${group}: ${kind}: ${fault}`);
  return cases;
}

await runCommand({ name: 'change-truth', usage: USAGE, flags: [], defaultMax: 256 }, runRig, (_, rigs) => tallyGroups('changes', rigs.flat()));
