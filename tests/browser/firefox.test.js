// Every page loads and plays in Firefox, from a file and from a static server under a subpath.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { at } from "./folder.js";
import { PAGES } from "./site.js";

const SUBPATH = "/runs/17/";
const strays = [];

const server = http.createServer((request, response) => {
  const wanted = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname);
  const file = at(wanted.slice(SUBPATH.length));
  if (wanted.startsWith(SUBPATH) && fs.existsSync(file)) {
    response.writeHead(200, { "content-type": file.endsWith(".html") ? "text/html" : "image/png" }).end(fs.readFileSync(file));
    return;
  }
  strays.push(wanted);
  response.writeHead(404).end();
});
await once(server.listen(0, "127.0.0.1"), "listening");

const executablePath = process.env.FIREFOX ?? execFileSync("sh", ["-c", "command -v firefox-esr || command -v firefox"], { encoding: "utf8" }).trim();
const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox: { "ui.prefersReducedMotion": 1 } });
after(async () => {
  await browser.close();
  server.close();
});

const clock = (page) => page.$eval(".clock", (one) => one.textContent);

async function pictureAfter(page, key) {
  await page.focus(".viewer");
  await page.keyboard.press(key);
  const stage = await page.waitForSelector('.stage[aria-busy="false"]');
  return stage.screenshot({ encoding: "base64" });
}

async function plays(page) {
  await page.waitForSelector('.stage[aria-busy="false"] canvas');
  assert.deepEqual(await page.$$eval(".stage canvas", (all) => all.map((one) => one.title).filter(Boolean)), []);
  const start = await clock(page);
  await page.click(".play");
  await page.waitForFunction((start) => document.querySelector(".clock").textContent !== start, {}, start);
  assert.ok((await pictureAfter(page, "Home")) !== (await pictureAfter(page, "ArrowRight")));
}

const showsSheets = (page) => page.waitForFunction(() => document.images.length > 0 && document.images[0].naturalWidth > 0);

const places = {
  "a file": (name) => pathToFileURL(at(name)).href,
  "a server": (name) => `http://127.0.0.1:${server.address().port}${SUBPATH}${encodeURI(name)}`,
};
for (const [place, address] of Object.entries(places)) {
  for (const name of PAGES) {
    test(`${name} works from ${place}`, async () => {
      const page = await browser.newPage();
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      await page.goto(address(name));
      await (name === PAGES.at(-1) ? showsSheets(page) : plays(page));
      await page.close();
      assert.deepEqual([...errors, ...strays.filter((one) => one !== "/favicon.ico")], []);
    });
  }
}
