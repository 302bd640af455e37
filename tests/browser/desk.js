// Chromium on the folder's files, and what the tests do with a page.
import assert from "node:assert/strict";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { at, chromiumPath } from "./folder.js";

export * from "./folder.js";

export const browser = await chromium.launch({
  executablePath: chromiumPath(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});

/** Errors, dialogs and requests that leave the machine. Any of them fails the test. */
const troubles = [];

export async function open(name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 1000 }, offline: true, reducedMotion: "reduce", ...options });
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => /^(file|data):/.test(request.url()) || troubles.push(request.url()));
  await page.goto(pathToFileURL(at(name)).href);
  return page;
}

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(troubles.splice(0), []);
});

after(() => browser.close());

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** A screenshot of one of the viewer's panes, once its pictures have loaded. */
export async function pane(page, index = 0) {
  await page.waitForSelector('.stage[aria-busy="false"]');
  return (await page.locator(".stage canvas").nth(index).screenshot()).toString("base64");
}

/** How many pixels of a pane have each channel within the bounds given. Its rounded corners are left out. */
export async function countPixels(page, index, least, most = [255, 255, 255]) {
  const count = async ([png, least, most]) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const { data } = pen.getImageData(10, 10, image.width - 20, image.height - 20);
    let found = 0;
    for (let at = 0; at < data.length; at += 4) found += least.every((low, c) => data[at + c] >= low && data[at + c] <= most[c]);
    return found;
  };
  return page.evaluate(count, [await pane(page, index), least, most]);
}
