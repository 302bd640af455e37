// Makes all the findings' edits in each of the ladder's flat attempts, and fails if that raises the error.
// Usage: node ladder.js RIGFARM REFERENCE_DIR WORK_DIR
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCheck } from '../check.js';
import { readJson } from '../reference.js';
import { obey } from './obey.js';

/** A rise of the MAE that is this small is the rounding of a colour. */
const ROUNDING = 0.01;

const [bin, reference, work] = process.argv.slice(2);
const rigfarm = (...args) => execFileSync(bin, args, { stdio: 'ignore' });

function check(dir, framesDir) {
  const { report, failure } = runCheck(bin, dir, { framesDir });
  if (!report) throw new Error(`${dir}: ${failure}`);
  const maes = report.animations.flatMap((set) => set.frames.map((frame) => frame.mae));
  return { findings: report.findings, mae: maes.reduce((sum, mae) => sum + mae, 0) / maes.length };
}

for (const rung of readdirSync(reference).filter((name) => existsSync(join(reference, name, 'answer/rig.json')))) {
  const frames = join(work, rung, 'frames');
  rigfarm('render', join(reference, rung, 'answer'), '--out', frames);
  for (const attempt of ['faithful', 'flawed']) {
    const dir = join(work, rung, attempt);
    rigfarm('build', join(reference, rung, attempt), '--out', dir, '--copy-images');
    const [before, skeleton] = [check(dir, frames), readJson(join(dir, 'skeleton.json'))];
    obey(skeleton, before.findings);
    writeFileSync(join(dir, 'skeleton.json'), JSON.stringify(skeleton));
    const after = check(dir, frames);
    const rises = after.mae > before.mae + ROUNDING;
    console.log(`${rises ? 'FAIL' : 'ok'} ${rung} ${attempt}: ${before.findings.length} findings take the MAE from ${before.mae.toFixed(2)} to ${after.mae.toFixed(2)}`);
    if (rises) process.exitCode = 1;
  }
}
