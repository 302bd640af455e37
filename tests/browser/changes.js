// Every change that `regress` reports can be seen on its page.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { at, countPixels, edit, open, pane, putRig, rigfarm } from "./desk.js";

const REGRESS = ["regress", "seen", "--baseline=seen-kept", "--max=96", "--max-skins=0", "--out=seen-night"];
const NAMES = ["grown", "left", "lost", "cut", "timed", "boxed"];
for (const name of NAMES) {
  putRig(`seen/${name}.json`, 80);
  edit(`seen/${name}.json`, (skeleton) => {
    // So that none is taken for another, renamed.
    skeleton.bones.push(..."abcdefghijkl".split("").map((letter) => ({ name: name + letter, parent: "root" })));
    skeleton.events = { step: {} };
    skeleton.animations = { swing: { ...skeleton.animations.swing, events: [{ name: "step", time: 0.25 }] }, rest: {} };
  });
}
edit("seen/boxed.json", ({ slots, skins }) => {
  slots.push({ name: "hits", bone: "arm" }, { name: "hand", bone: "arm", attachment: "grip" });
  skins[0].attachments.hits = { hurt: { type: "boundingbox", vertexCount: 3, vertices: [0, 0, 40, 0, 0, 30] } };
  skins[0].attachments.hand = { grip: { type: "point", x: -20 } };
});
rigfarm([...REGRESS, "--accept"]);

const keys = (skeleton) => skeleton.animations.swing.bones.arm.translate;
edit("seen/grown.json", (skeleton) => keys(skeleton).push({ time: 2.5 }, { time: 31 / 12, x: 150 }, { time: 2.7 }, { time: 6 }));
edit("seen/left.json", (skeleton) => (skeleton.bones[0].x = 900));
fs.rmSync(at("seen/lost.json"));
edit("seen/cut.json", (skeleton) => delete skeleton.animations.swing);
edit("seen/timed.json", (skeleton) => (skeleton.animations.swing.events[0].time = 0.75));
edit("seen/boxed.json", ({ skins }) => (skins[0].attachments.hits.hurt.vertices[2] = 400));
rigfarm(REGRESS, 1);

async function openRow(name) {
  const page = await open("seen-night/index.html");
  await page.getByRole("searchbox").fill(name);
  await page.locator("td").getByText(name, { exact: true }).click();
  await pane(page);
  return page;
}

const clock = (page) => page.locator(".clock").textContent();
const marks = (page) => page.locator(".stage canvas").evaluateAll((all) => all.map((one) => one.getAttribute("aria-description")));
/** The tile is green, and nothing else on a pane is. */
const hasTile = async (page, index) => (await countPixels(page, index, [0, 100, 0], [70, 255, 200])) > 20;

test("an animation that grew plays to its new end, and opens on the frame that its finding names", async () => {
  const page = await openRow("grown.json:default:swing@96px");
  assert.match(await page.locator(".detail > .findings").textContent(), /at frame 31/);
  assert.match(await clock(page), /^31 \/ 72/);
  assert.notEqual(await pane(page, 0), await pane(page, 1));
  await page.locator(".viewer").press("End");
  assert.match(await clock(page), /^72 \//);
});

test("a reviewer sees the list and the whole picture at once", async () => {
  const page = await open("seen-night/index.html", { viewport: { width: 1280, height: 800 } });
  for (const part of [page.locator("tr[aria-selected]").first(), page.locator(".stage")]) {
    const { y, height } = await part.boundingBox();
    assert.ok(y + height <= 800);
  }
});

test("a rig that left its box is shown in one that holds both", async () => {
  const page = await openRow("left.json:default:swing@96px");
  assert.ok((await hasTile(page, 0)) && (await hasTile(page, 1)));
});

for (const name of ["lost", "cut"]) {
  test(`the ${name} animation plays as it was accepted`, async () => {
    const page = await openRow(`${name}.json:default:swing@96px`);
    assert.deepEqual(await page.locator(".stage figcaption").allTextContents(), ["baseline"]);
    assert.match(await clock(page), /\/ 12/);
    assert.ok(await hasTile(page, 0));
  });
}

test("an event that moved is marked at its old frame and at its new", async () => {
  const page = await openRow("timed.json:default:swing@96px");
  assert.notDeepEqual(await marks(page), ["", ""]);
  await page.getByRole("slider").fill("3");
  await pane(page);
  assert.deepEqual(await marks(page), ["event step at 0.25 s", ""]);
  await page.getByRole("slider").fill("9");
  await pane(page);
  assert.deepEqual(await marks(page), ["", "event step at 0.75 s"]);
});

test("a box that changed is drawn whole on both sides, though it is not attached", async () => {
  const page = await openRow("boxed.json:rig");
  assert.deepEqual(await marks(page), ["box hurt, point grip", "box hurt, point grip"]);
  const teal = () => countPixels(page, 1, [10, 110, 138], [20, 122, 150]);
  const drawn = await teal();
  await page.getByLabel("Events, boxes and points").uncheck();
  // Its two long sides cross most of the pane.
  assert.ok(drawn - (await teal()) > 500);
});
