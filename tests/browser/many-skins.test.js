// A preview of Spine's mix-and-match-pro, which MANY_SKINS names, is of moderate size and has every character.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { at, open, pane, rigfarm } from "./desk.js";

test("a rig of many skins shows them all, in a page that can be mailed", async () => {
  rigfarm(["preview", process.env.MANY_SKINS]);
  assert.ok(fs.statSync(at("preview.html")).size < 25e6);
  const { skins } = JSON.parse(fs.readFileSync(process.env.MANY_SKINS, "utf8"));
  const names = skins.map((skin) => skin.name).filter((name) => name !== "default");
  const page = await open("preview.html");
  assert.deepEqual((await page.getByLabel("Skin").locator("option").allTextContents()).sort(), names.sort());
  const pictures = new Set();
  for (const label of names.filter((name) => name.startsWith("full-skins/"))) {
    await page.getByLabel("Skin").selectOption({ label });
    pictures.add(await pane(page));
  }
  assert.equal(pictures.size, 4);
});
