// Holds the gate's verdict and the ranking, under default settings, against attempts that are known to be right or wrong.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runCommand } from '../command.js';
import { tallyGroups } from '../tally.js';
import { makeAttempts } from './attempts.js';

const REFERENCES = ['sharp', 'antialiased'];
const USAGE = 'usage: verdict-truth --bin RIGFARM [--seed 1] [--max 256] [--only sharp,antialiased] [--work DIR] SKELETON.json...';

function gateCases(rigfarm, { faithful, wrong, references }, reference) {
  const judge = (group, { kind, dir }, verdict) => {
    const { stdout, stderr } = rigfarm('check', dir, '--frames', references[reference], '--gate');
    // A rig that draws nothing is refused before there is a verdict.
    const found = stderr.includes('nothing-to-draw') ? 'FAIL' : stdout.match(/^gate +(PASS|FAIL)/m)?.[1];
    const reason = stdout.match(/^(FAIL|HOLE).*/m)?.[0] ?? found ?? stderr.trim();
    return { group: `${group}, ${reference}`, kind, fault: found === verdict ? null : reason };
  };
  return [...faithful.map((one) => judge('faithful', one, 'PASS')), ...wrong.map((one) => judge('refused', one, 'FAIL'))];
}

function rankCases(rigfarm, { near, wrong, bare, backed, references }, work) {
  rigfarm('batch', join(work, 'ranked'), '--frames', references.sharp, '--out', join(work, 'ranking'));
  const rows = readFileSync(join(work, 'ranking/results.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
  const rowOf = ({ dir }) => rows.find((row) => basename(row.candidate) === basename(dir));
  const isBelow = (attempt) => rows.indexOf(rowOf(attempt)) > rows.indexOf(rowOf(near));
  const cases = wrong.map((one) => ({ group: 'ranked', kind: one.kind, fault: isBelow(one) ? null : 'above a faithful attempt' }));
  const without = rowOf(bare).score ?? 0;
  const behind = rowOf(backed).score;
  return [...cases, { group: 'ranked', kind: 'backdrop', fault: behind >= without ? null : `${without} became ${behind}` }];
}

async function runRig({ bin, seed, max, kinds }, file, work) {
  const attempts = await makeAttempts(file, work, seed, max);
  const rigfarm = (...args) => spawnSync(bin, [...args, ...(attempts.skin ? ['--skin', attempts.skin] : [])], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  const cases = [...kinds.flatMap((reference) => gateCases(rigfarm, attempts, reference)), ...rankCases(rigfarm, attempts, work)];
  for (const { group, kind, fault } of cases) if (fault) console.log(`FAIL ${basename(file)} ${group}: ${kind}: ${fault}`);
  return cases;
}

const conclude = (_, rigs) => tallyGroups('verdicts', rigs.flat());

await runCommand({ name: 'verdict-truth', usage: USAGE, flags: ['only'], defaultMax: 256, allKinds: REFERENCES }, runRig, conclude);
