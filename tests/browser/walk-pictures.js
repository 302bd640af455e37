// Follows docs/walks.md, and takes each of its pictures anew.
// Usage: RIGFARM=BIN node tests/browser/walk-pictures.js    (it needs ImageMagick, to keep the files small)
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { at, chromiumPath, rigfarm } from "./folder.js";

const checkout = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
fs.cpSync(checkout("reference"), at("reference"), { recursive: true });
const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce", offline: true });

for (const line of fs.readFileSync(checkout("docs/walks.md"), "utf8").split("\n")) {
  const [, words, status] = /^rigfarm (.*?)(?: # exits (\d))?$/.exec(line) ?? [];
  if (words) rigfarm(words.split(" "), Number(status ?? 0));
  const [, name] = /\]\(walks\/(\w+)\.png\)/.exec(line) ?? [];
  if (!name) continue;
  await page.goto(pathToFileURL(at(`${name}/index.html`)).href);
  await page.locator('.stage[aria-busy="false"], .sheets img').first().waitFor();
  const small = ["png:-", "+dither", "-colors", "255", "-strip", `png8:${checkout(`docs/walks/${name}.png`)}`];
  execFileSync("convert", small, { input: await page.screenshot() });
}
await browser.close();
