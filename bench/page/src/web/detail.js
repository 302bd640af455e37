// One row of a report, opened: what was found, what changed, its pictures, and what to run next.
import { button, commandBox, fill, findingList, make, toned } from "./dom.js";
import { Viewer } from "./viewer.js";

/** @typedef {import("./viewer.js").Clip} Clip */
/** @typedef {{name: string, status: string, tone: import("./dom.js").Tone, findings: import("./dom.js").Finding[], clips: Clip[], changes: string[][]}} Result */

/** The frame number of each picture of a clip. @param {Clip} clip */
const numbersOf = (clip) => (clip.frameNumbers.length > 0 ? clip.frameNumbers : (clip.sides[0]?.frames.map((_, at) => at) ?? []));

/** The last sides of two rows, in the animations and frames that both have pictures of. @param {Result} first @param {Result} second */
function paired(first, second) {
  return second.clips.flatMap((clip) => {
    const other = first.clips.find((one) => one.name === clip.name);
    const frameNumbers = other ? numbersOf(clip).filter((frame) => numbersOf(other).includes(frame)) : [];
    /** @param {Result} result @param {Clip} own */
    const side = ({ name }, own) => ({ label: name, frames: frameNumbers.map((frame) => own.sides.at(-1)?.frames[numbersOf(own).indexOf(frame)] ?? 0) });
    if (!other || frameNumbers.length === 0) return [];
    return [{ ...clip, frameNumbers, sides: [side(first, other), side(second, clip)], arrows: [], plots: [], findings: [] }];
  });
}

/** @param {string[][]} changes */
function changeList(changes) {
  const lines = changes.map(([what, old, now]) => make("div", {}, make("dt", {}, what), make("dd", { class: "code" }, old), make("dd", { class: "code" }, now)));
  return make("dl", { class: "changes", tabindex: 0, "aria-label": "Changes in the data, old and new" }, ...lines);
}

export class Detail {
  element = make("section", { class: "card detail" });
  /** @type {Viewer | undefined} */
  #viewer;
  /** The row that others are shown beside. @type {Result | undefined} */
  #pinned;
  #explain;

  /** @param {string[]} explain The command that explains a row, without the row. */
  constructor(explain) {
    this.#explain = explain;
  }

  /** @param {Result} result */
  open(result) {
    const { name, status, tone, findings, changes } = result;
    const beside = this.#pinned && this.#pinned !== result ? paired(this.#pinned, result) : [];
    const clips = beside.length > 0 ? beside : result.clips;
    this.#viewer?.play(false);
    if (clips.length > 0 && this.#viewer) this.#viewer.replace(clips);
    else if (clips.length > 0) this.#viewer = new Viewer(clips);
    const explains = this.#explain.length > 0;
    const bare = findings.length + clips.length === 0 && !explains && make("p", { class: "nothing" }, "This row has only its figures.");
    const next = explains && [
      make("p", { class: "nothing" }, "To see what is wrong with it, and how to mend it, run:"),
      commandBox("Command that explains", [...this.#explain, `--candidate=${name}`]),
    ];
    fill(this.element, [
      make("h2", {}, make("bdi", {}, name), toned(tone, status), explains && result.clips.length > 0 && this.#pinButton(result)),
      findingList(findings),
      changes.length > 0 && changeList(changes),
      clips.length > 0 && this.#viewer?.element,
      bare,
      ...(next || []),
    ]);
  }

  /** @param {Result} result */
  #pinButton(result) {
    const label = this.#pinned ? (this.#pinned === result ? "Pinned: open another row" : "Stop comparing") : "Compare with…";
    const toggle = () => {
      this.#pinned = this.#pinned ? undefined : result;
      this.open(result);
      this.element.querySelector("button")?.focus();
    };
    return button(label, toggle, { class: "pin" });
  }
}
