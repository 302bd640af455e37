// Each page leads to the next step: the commands that it offers work as they are copied.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { HOSTILE, at, open, pane, press, read, rigfarm } from "./desk.js";
import { LONG, PAGES, REGRESS, log } from "./site.js";

/** Runs a page's command in a real shell, and gives its exit status. */
function shell(command) {
  const PATH = `${path.dirname(path.resolve(process.env.RIGFARM))}${path.delimiter}${process.env.PATH}`;
  return spawnSync("sh", ["-c", command], { cwd: at("."), env: { ...process.env, PATH } }).status;
}

const statuses = () => read("night/results.jsonl").trimEnd().split("\n").map(JSON.parse).filter((row) => row.status !== "unchanged");

test("regress says how to approve, and its command accepts exactly what is ticked", async () => {
  assert.match(log, /to approve all, run: rigfarm regress game --baseline=kept --max=64 --accept --prune/);
  assert.match(read("night/summary.md"), /\n {4}rigfarm regress game .* --accept --prune\n/);
  const page = await open("first-night/index.html");
  assert.equal(await page.locator(".causes label").count(), 3);
  await page.getByLabel('moved.json: bone "arm"').check();
  await page.getByLabel("gone.json: the rig is gone").check();
  await page.getByText("it's.json:default:swing@64px", { exact: true }).click();
  assert.deepEqual((await page.locator(".changes dd").allTextContents()).map((text) => /80|95/.exec(text)?.[0]), ["80", "95"]);
  await page.keyboard.press("Space");
  assert.equal(shell(await page.getByLabel("Command that accepts").inputValue()), 0);
  rigfarm(REGRESS, 1);
  assert.deepEqual(statuses().map((row) => row.name), [`it's.json:${HOSTILE}:swing@64px`]);
});

test("Back returns to the row before", async () => {
  const page = await open("board/index.html");
  await page.getByText("field/92.json", { exact: true }).click();
  await page.goBack();
  await page.locator("h2 bdi", { hasText: "field/80.json" }).waitFor();
});

test("a leaderboard pictures its ends, compares two rows, and explains the others", async () => {
  const page = await open("board/index.html");
  assert.match(await page.locator("header").textContent(), /--top K/);
  await press(page, "Compare with…");
  await page.getByText("field/140.json", { exact: true }).click();
  assert.deepEqual(await page.locator(".stage figcaption").allTextContents(), ["field/80.json", "field/140.json"]);
  await page.getByText("field/96.json", { exact: true }).click();
  assert.equal(await page.locator("canvas").count(), 0);
  assert.equal(shell(await page.getByLabel("Command that explains").inputValue()), 1);
  assert.match(read("rigfarm-out/check/index.html"), /field\/96\.json/);
});

test("a check's page opens on the animation that fails, under its cause", async () => {
  const page = await open("checked/index.html");
  assert.match(await page.locator("header .findings").textContent(), /fails the gate in 1 animation/);
  assert.match(await page.locator(".detail > .findings").textContent(), /bone "arm"/);
  assert.equal(await page.locator('[aria-pressed="true"] .bad').textContent(), "swing");
});

test("the ladder leads with the cause, in words, on an animation that fails", async () => {
  const page = await open("climbed/index.html");
  assert.match(await page.locator(".detail > .findings li").first().textContent(), /bone "chick"/);
  assert.equal(await page.locator('[aria-pressed="true"] .bad').last().textContent(), "hop");
});

test("a report works inside a notebook's frame", async () => {
  const quoted = read("board/index.html").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  fs.writeFileSync(at("notebook.html"), `<iframe sandbox="allow-scripts" width="1100" height="900" srcdoc="${quoted}"></iframe>`);
  const frame = (await open("notebook.html")).frameLocator("iframe");
  await frame.getByText("field/140.json", { exact: true }).click();
  await frame.locator("h2 bdi", { hasText: "field/140.json" }).waitFor();
  await frame.locator('.stage[aria-busy="false"]').waitFor();
});

test("a ballot under another name offers a command that records", async () => {
  const page = await open("round 2.html");
  await press(page, "Tie");
  await press(page, "None will do");
  const command = await page.locator(".paper code").textContent();
  fs.writeFileSync(at(/vote-\w+\.json/.exec(command)[0]), await page.getByLabel("Result").inputValue());
  assert.equal(shell(`${command} --ledger=round-2.jsonl`), 0);
  await press(page, "Copy");
  await page.getByRole("button", { name: /Copied|Selected/ }).waitFor();
});

test("each pane has its own skin, and the keyboard wipes, pans and pauses", async () => {
  const page = await open("pair.html");
  const before = await pane(page, 1);
  await page.getByLabel("Pane 2").selectOption({ label: HOSTILE });
  assert.notEqual(await pane(page, 1), before);
  assert.deepEqual(await page.locator(".stage figcaption").allTextContents(), [`${LONG} · (none)`, `field/96.json · ${HOSTILE}`]);
  await press(page, "Wipe");
  for (const key of ["]", "Shift+ArrowUp"]) {
    const still = await pane(page);
    await page.keyboard.press(key);
    assert.notEqual(await pane(page), still, key);
  }
  await page.keyboard.press("Space");
  assert.equal(await page.locator(".play").textContent(), "Pause");
});

test("the index filters single sheets, and says when none is left", async () => {
  const page = await open("field-sheets/index.html");
  await page.getByRole("searchbox").fill("swing");
  assert.equal(await page.locator("figure:visible").count(), 6);
  await page.getByRole("searchbox").fill("gallop");
  assert.match(await page.getByRole("status").textContent(), /No rig/);
});

test("on a phone, regress shows each status and whole names, and a preview's panes come early", async () => {
  const phone = { viewport: { width: 400, height: 800 } };
  const page = await open("first-night/index.html", phone);
  assert.ok(await page.getByRole("columnheader", { name: "Status" }).isVisible());
  const name = page.locator("td").getByText("moved.json:default:swing@64px", { exact: true });
  assert.ok(await name.evaluate((one) => one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight));
  const { y, height } = await (await open("pair.html", phone)).locator(".stage").boundingBox();
  assert.ok(y + height < 800);
});

test("a candidate that fails the gate says so in its status", async () => {
  rigfarm(["batch", "field/140.json", "--frames=wanted-frames", "--top=1", "--out=gated"]);
  const page = await open("gated/index.html");
  assert.equal(await page.locator("td .bad").textContent(), "fails gate");
});

test("the viewer shows its focus, and drift labels keep off the part that they name", async () => {
  const page = await open("climbed/index.html");
  await page.keyboard.press("Tab");
  await page.locator(".viewer").focus();
  assert.equal(await page.locator(".viewer").evaluate((one) => getComputedStyle(one).outlineStyle), "solid");
  await pane(page);
  // A label is a rounded box, and an arrow starts with a dot on its part.
  const { roundRect: labels, arc: parts } = await page.evaluate(() => {
    const calls = { roundRect: [], arc: [] };
    for (const name of Object.keys(calls)) CanvasRenderingContext2D.prototype[name] = (...numbers) => calls[name].push(numbers);
    document.querySelector(".zoom button:nth-child(2)").click();
    return calls;
  });
  assert.ok(labels.length > 0 && parts.length > 0);
  for (const [left, top, width, height] of labels) {
    assert.ok(parts.every(([x, y]) => x < left - 20 || x > left + width + 20 || y > top + height + 20));
  }
});

const axe = fs.readFileSync(new URL("node_modules/axe-core/axe.min.js", import.meta.url), "utf8");
for (const name of PAGES) {
  test(`${name} fits a phone, and axe finds nothing serious in light or dark`, async () => {
    const page = await open(name, { viewport: { width: 400, height: 800 } });
    const overflow = () => Math.max(...[document.documentElement, ...document.querySelectorAll(".table")].map((one) => one.scrollWidth - one.clientWidth));
    assert.equal(await page.evaluate(overflow), 0);
    await page.evaluate(axe);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate("axe.run()");
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
    }
  });
}
