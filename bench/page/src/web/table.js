// A sortable table that builds only the rows in sight, so its length costs nothing.
import { button, clamp, fill, make, toned } from "./dom.js";

/** @typedef {number | string | null} Cell */
/** @typedef {{title: string, decimals: number | null}} Column */
/** @typedef {{cells: Cell[], tone: import("./dom.js").Tone}} Line Its cells begin with the number, name and status. */

/** As in the style sheet. */
const ROW_HEIGHT = 32;
const SPARE_ROWS = 10;
const STATUS_COLUMN = 2;
const collator = new Intl.Collator("en", { numeric: true });

/** @param {Cell | undefined} cell @param {Column} column */
function cellText(cell, { decimals }) {
  if (typeof cell !== "number" || decimals === null) return String(cell ?? "–");
  const text = cell.toFixed(Math.min(decimals, 20));
  // A small error must not read as none.
  return cell !== 0 && Number(text) === 0 ? cell.toExponential(0) : text;
}

/** Numbers come before words. @param {number | string} a @param {number | string} b */
function compareCells(a, b) {
  if (typeof a === "number") return typeof b === "number" ? a - b : -1;
  return typeof b === "number" ? 1 : collator.compare(a, b);
}

/** @template {Line} Row */
export class Table {
  element = make("div", { class: "table", tabindex: 0, role: "group", "aria-label": "Results" });
  #table = make("table", { role: "grid" });
  #body = make("tbody");
  #columns;
  #headings;
  #onSelect;
  #ticks;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Row | undefined} */
  #selected;
  #sortColumn = 0;
  #direction = 1;

  /**
   * @param {Column[]} columns @param {Row[]} rows @param {(row: Row, isClick: boolean) => void} onSelect
   * @param {{offers: (row: Row) => boolean, has: (row: Row) => boolean, tick: (rows: Row[], ticked: boolean) => void}} ticks
   */
  constructor(columns, rows, onSelect, ticks) {
    this.#ticks = ticks;
    this.#columns = columns;
    this.#onSelect = onSelect;
    let total = 0;
    this.#headings = columns.map((column, index) => {
      const longest = rows.reduce((most, row) => Math.max(most, cellText(row.cells[index], column).length), 0);
      const width = Math.max(column.title.length + 2, Math.min(longest, 48)) + (index === STATUS_COLUMN || (index === 0 && rows.some(ticks.offers)) ? 7 : 4);
      total += width;
      const style = `width: calc(${width}ch - var(--squeeze))`;
      const sort = button(column.title, () => this.#sortBy(index));
      return make("th", { scope: "col", class: column.decimals === null ? "" : "number", style }, sort);
    });
    this.#table.style.minWidth = `calc(${total}ch - ${columns.length} * var(--squeeze))`;
    this.#table.append(make("thead", {}, make("tr", {}, ...this.#headings)), this.#body);
    this.element.append(this.#table);
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.#press(event));
    addEventListener("resize", () => this.draw());
    this.show(rows);
  }

  /** Lists these rows, in the order chosen. @param {Row[]} rows */
  show(rows) {
    const [column, direction] = [this.#sortColumn, this.#direction];
    this.#rows = [...rows].sort((first, second) => {
      const [a, b] = [first.cells[column] ?? null, second.cells[column] ?? null];
      const order = a === null || b === null ? Number(a === null) - Number(b === null) : direction * compareCells(a, b);
      return order || Number(first.cells[0]) - Number(second.cells[0]);
    });
    const order = direction > 0 ? "ascending" : "descending";
    this.#headings.forEach((heading, index) => heading.setAttribute("aria-sort", index === column ? order : "none"));
    this.#table.setAttribute("aria-rowcount", String(rows.length + 1));
    this.element.scrollTop = 0;
    this.draw();
  }

  /** Marks a row, and scrolls it into sight. @param {Row} row */
  select(row, isClick = false) {
    const top = this.#rows.indexOf(row) * ROW_HEIGHT;
    this.#selected = row;
    this.#onSelect(row, isClick);
    this.element.scrollTop = clamp(this.element.scrollTop, top + 2 * ROW_HEIGHT - this.element.clientHeight, top);
    this.draw();
  }

  /** @param {number} column */
  #sortBy(column) {
    this.#direction = column === this.#sortColumn ? -this.#direction : 1;
    this.#sortColumn = column;
    this.show(this.#rows);
  }

  draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const rows = this.#rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    /** @param {number} count */
    const gap = (count) => count > 0 && make("tr", { "aria-hidden": "true", style: `height: ${count * ROW_HEIGHT}px` });
    const lines = rows.map((row, index) => this.#line(row, first + index));
    const nothing = make("tr", {}, make("td", { colspan: this.#columns.length, class: "nothing" }, "No rows"));
    // One replacement: an empty body would lose the scroll position.
    const next = make("tbody");
    fill(next, [gap(first), ...lines, gap(this.#rows.length - first - rows.length), this.#rows.length === 0 && nothing]);
    this.#body.replaceChildren(...next.children);
  }

  /** @param {Row} row @param {number} place */
  #line(row, place) {
    const cells = this.#columns.map((column, index) => {
      const [cell, text] = [row.cells[index], cellText(row.cells[index], column)];
      const attributes = { class: column.decimals === null ? "" : "number", title: String(cell ?? "") };
      const tick = index === 0 && this.#ticks.offers(row) && this.#tickBox(row);
      return make("td", attributes, tick, index === STATUS_COLUMN ? toned(row.tone, text) : make("bdi", {}, text));
    });
    const line = make("tr", { "aria-rowindex": place + 2, "aria-selected": String(row === this.#selected) }, ...cells);
    line.addEventListener("click", () => this.select(row, true));
    return line;
  }

  /** @param {Row} row */
  #tickBox(row) {
    const box = make("input", { type: "checkbox", tabindex: -1, "aria-label": `Approve ${row.cells[1]}` });
    box.checked = this.#ticks.has(row);
    box.addEventListener("click", () => {
      this.element.focus({ preventScroll: true });
      this.#ticks.tick([row], box.checked);
    });
    return box;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === " " && event.target === this.element && this.#selected && this.#ticks.offers(this.#selected)) {
      event.preventDefault();
      this.#ticks.tick([this.#selected], !this.#ticks.has(this.#selected));
    }
    /** @type {Record<string, number | undefined>} */
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
    const move = moves[event.key];
    if (move === undefined || this.#rows.length === 0) return;
    event.preventDefault();
    const place = this.#selected ? this.#rows.indexOf(this.#selected) : -1;
    this.select(this.#rows[clamp(place + move, 0, this.#rows.length - 1)]);
  }
}
