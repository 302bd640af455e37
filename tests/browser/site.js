// One page of every kind.
import fs from "node:fs";
import { at, edit, putRig, rigfarm } from "./folder.js";

export const REGRESS = ["regress", "game", "--baseline=kept", "--max=64", "--out=night"];
for (const name of ["it's", "moved", "gone"]) putRig(`game/${name}.json`, 80);
edit("game/gone.json", (skeleton) => skeleton.bones.push(..."abcdefghijkl".split("").map((name) => ({ name, parent: "root" }))));
rigfarm([...REGRESS, "--accept"]);
putRig("game/it's.json", 95);
edit("game/moved.json", (skeleton) => (skeleton.bones[1].y = 55));
fs.rmSync(at("game/gone.json"));
export const log = rigfarm(REGRESS, 1);
fs.cpSync(at("night"), at("first-night"), { recursive: true });

putRig("wanted/a.json", 80);
rigfarm(["render", "wanted", "--max=96", "--out=wanted-frames"]);
for (const reach of [80, 84, 88, 92, 96, 140]) putRig(`field/${reach}.json`, reach);
rigfarm(["batch", "field", "--frames=wanted-frames", "--out=board"]);
rigfarm(["check", "field/140.json", "--frames=wanted-frames", "--gate", "--out=checked"], 1);
rigfarm(["vote", "field/80.json", "field/96.json", "--max=48", "--out=round 2.html"]);
export const LONG = "a-folder-with-a-very-long-name/and-another-inside-it/and-the-rig-at-last.json";
putRig(LONG, 80);
rigfarm(["preview", LONG, "field/96.json", "--max=64", "--fps=12", "--out=pair.html"]);
rigfarm(["render", "field", "--max=32", "--out=field-sheets"]);
fs.cpSync(new URL("../../reference/1-chick", import.meta.url), at("chick"), { recursive: true });
rigfarm(["fit", "chick/flawed", "--frames=chick/frames", "--out=fitted"]);
rigfarm(["build", "chick/flawed", "--pack", "--out=attempts/1-chick"]);
rigfarm(["ladder", "--rung=1", "--candidates=attempts", "--out=climbed"], 1);

/** Those that play, and then the index of sheets. */
export const PAGES = [
  ...["first-night", "board", "checked", "fitted", "climbed"].map((folder) => `${folder}/index.html`),
  "round 2.html",
  "pair.html",
  "field-sheets/index.html",
];
