// A folder of small rigs, and the binary to run in it. RIGFARM names the binary.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const HOSTILE = "</script><img src=x onerror=alert(1)><!--=1+1 $(x) #%41";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rigfarm-pages-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
export const at = (name) => path.join(folder, name);
export const read = (name) => fs.readFileSync(at(name), "utf8");

export const chromiumPath = () => process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();

/** Runs rigfarm in the folder, and gives what it printed. */
export function rigfarm(args, status = 0) {
  const ran = spawnSync(path.resolve(process.env.RIGFARM), args, { cwd: folder, encoding: "utf8" });
  assert.equal(ran.status, status, ran.stdout + ran.stderr);
  return ran.stdout;
}

/** Writes a rig whose arrow goes out `reach` units and back in `swing`. Its other animation and skin are hostile. */
export function putRig(name, reach) {
  const slide = (translate) => ({ bones: { arm: { translate } } });
  const images = (width) => ({ [HOSTILE]: { arrow: { width, height: 20 } }, base: { tile: { width: 40, height: 40 } } });
  const skeleton = {
    skeleton: { spine: "4.3.13" },
    bones: [{ name: "root" }, { name: "arm", parent: "root", y: 40 }],
    slots: [
      { name: "base", bone: "root", attachment: "tile" },
      { name: HOSTILE, bone: "arm", attachment: "arrow" },
    ],
    skins: [
      { name: "default", attachments: images(60) },
      { name: HOSTILE, attachments: images(30) },
    ],
    animations: {
      swing: slide([{}, { time: 0.5, x: reach }, { time: 0.95 }, { time: 1 }]),
      [HOSTILE]: slide([{}, { time: 0.5, x: 100 }]),
    },
  };
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  for (const file of ["shapes.atlas", "shapes.png"]) {
    fs.copyFileSync(new URL(`../synthetic/4.3/${file}`, import.meta.url), path.join(path.dirname(at(name)), file));
  }
  fs.writeFileSync(at(name), JSON.stringify(skeleton));
}

/** Rewrites a skeleton. */
export function edit(name, change) {
  const skeleton = JSON.parse(read(name));
  change(skeleton);
  fs.writeFileSync(at(name), JSON.stringify(skeleton));
}
