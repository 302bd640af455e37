// Ticking the rows to approve, one by one or by their cause, and the command that approves exactly those.
import { commandBox, fill, make } from "./dom.js";

/** @typedef {{name: string, approval?: {cause: string, prunes: boolean} | null}} Approvable */

/** @template {Approvable} Row */
export class Approvals {
  element = make("section", { class: "card approval" });
  /** @type {Set<Row>} */
  #ticked = new Set();
  /** @type {{rows: Row[], box: HTMLInputElement}[]} */
  #causes = [];
  #command = make("div");
  #rows;
  #words;
  #onChange;

  /** @param {Row[]} rows @param {string[]} words The command, without what it accepts. @param {() => void} onChange */
  constructor(rows, words, onChange) {
    this.#rows = words.length > 0 ? rows.filter((row) => row.approval) : [];
    this.#words = words;
    this.#onChange = onChange;
    /** @type {Map<string, Row[]>} */
    const byCause = new Map();
    for (const row of this.#rows) {
      const cause = row.approval?.cause ?? "";
      byCause.set(cause, byCause.get(cause) ?? []).get(cause)?.push(row);
    }
    const lines = [...byCause].map(([cause, rows]) => {
      const box = make("input", { type: "checkbox" });
      box.addEventListener("change", () => this.tick(rows, box.checked));
      this.#causes.push({ rows, box });
      const count = make("span", { class: "tally" }, `${rows.length.toLocaleString("en")} result${rows.length === 1 ? "" : "s"}`);
      return make("label", {}, box, make("bdi", {}, cause), count);
    });
    const list = make("div", { class: "causes", role: "group", "aria-label": "Causes" }, ...lines);
    fill(this.element, [make("h2", {}, "Approve what was meant"), list, this.#command]);
    this.element.hidden = this.#rows.length === 0;
    this.#show();
  }

  /** @param {Row} row */
  offers = (row) => !this.element.hidden && Boolean(row.approval);

  /** @param {Row} row */
  has = (row) => this.#ticked.has(row);

  /** @param {Row[]} rows @param {boolean} ticked */
  tick(rows, ticked) {
    for (const row of rows.filter(this.offers)) this.#ticked[ticked ? "add" : "delete"](row);
    this.#show();
    this.#onChange();
  }

  #show() {
    for (const { rows, box } of this.#causes) {
      box.checked = rows.every(this.has);
      box.indeterminate = !box.checked && rows.some(this.has);
    }
    const chosen = this.#rows.filter(this.has);
    const prune = chosen.some((row) => row.approval?.prunes) ? ["--prune"] : [];
    const words = [...this.#words, ...chosen.map((row) => `--accept=${row.name}`), ...prune];
    const hint = make("p", { class: "nothing" }, "Tick causes here, or rows below (Space), to get the command that accepts them.");
    fill(this.#command, [chosen.length > 0 ? commandBox("Command that accepts", words) : hint]);
  }
}
