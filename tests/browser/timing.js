// Times the largest pages in Chromium. It is a benchmark, and asserts nothing about time.
// Usage: RIGFARM=BIN node tests/browser/timing.js SKELETON.json
// SKELETON should have hundreds of results over its skins and animations, as Spine's mix-and-match-pro has.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { at, chromiumPath, edit, putRig, read, rigfarm } from "./folder.js";

const CHANGED = 500;
const ROWS = 20_000;

/** Copies of the rig, each with a bone turned, until enough animations have changed. */
function regressPage(skeleton) {
  const { skins, animations } = JSON.parse(fs.readFileSync(skeleton, "utf8"));
  const copies = Math.ceil(CHANGED / ((skins.length - 1) * Object.keys(animations).length));
  const names = Array.from({ length: copies }, (_, copy) => `game/${copy}/${path.basename(skeleton)}`);
  const filter = (file) => file === skeleton || !/\.(json|skel)$/.test(file);
  for (const name of names) fs.cpSync(path.dirname(skeleton), path.dirname(at(name)), { recursive: true, filter });
  rigfarm(["regress", "game", "--baseline=kept", "--accept"]);
  for (const name of names) edit(name, ({ bones }) => (bones[0].rotation = 3));
  console.log(rigfarm(["regress", "game", "--baseline=kept", "--out=night"], 1).match(/.* results in .*/)[0]);
  return "night/index.html";
}

function batchPage() {
  putRig("tries/0.json", 80);
  rigfarm(["render", "tries/0.json", "--max=16", "--animation=swing", "--out=frames"]);
  const first = read("tries/0.json");
  for (let row = 1; row < ROWS; row++) fs.writeFileSync(at(`tries/${row}.json`), first.replace('"x":80', `"x":${(row * 7919) % 200}`));
  rigfarm(["batch", "tries", "--frames=frames", "--out=board"]);
  return "board/index.html";
}

async function timed(label, work) {
  const started = performance.now();
  await work();
  console.log(`${label}: ${Math.round(performance.now() - started)} ms`);
}

const [night, board] = [regressPage(path.resolve(process.argv[2])), batchPage()];
const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu"] });
const page = await browser.newPage({ offline: true });
const open = async (name) => {
  await page.goto(pathToFileURL(at(name)).href);
  await page.waitForSelector('.stage[aria-busy="false"]');
};

await timed(`regress, ${(fs.statSync(at(night)).size / 1e6).toFixed(1)} MB, to its first picture`, () => open(night));
await page.getByRole("button", { name: /^changed/ }).click();
await page.locator(".table").press("Home");
const rows = Number(await page.getByRole("grid").getAttribute("aria-rowcount")) - 1;
let pictured = 0;
for (let row = 0; row < rows; row++) {
  pictured += Number((await page.locator(".stage canvas").count()) > 0);
  await page.keyboard.press("ArrowDown");
}
console.log(`${pictured} of its ${rows} changed rows have a picture`);

await timed(`batch, ${ROWS} rows, to its first picture`, () => open(board));
const sort = (heading) => {
  heading.click();
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
};
for (const heading of (await page.locator("th button").all()).slice(1, 4)) {
  await timed(`sorting by ${await heading.textContent()}`, () => heading.evaluate(sort));
}
await browser.close();
