// The one viewer of reports, previews and ballots: a choice of clips, a stage, a scrubber, plots and findings.
import { button, choice, clamp, fill, findingList, make, menu, toned } from "./dom.js";
import { makePlot } from "./plot.js";
import { Stage, load } from "./stage.js";

/** @typedef {import("./stage.js").Arrow} Arrow */
/**
 * @typedef {object} Clip
 * @property {string} name
 * @property {string | null} skin
 * @property {string | null} view
 * @property {import("./dom.js").Tone} tone
 * @property {number} fps
 * @property {{label: string, frames: number[]}[]} sides
 * @property {number[]} frameNumbers
 * @property {number} start
 * @property {Arrow[]} arrows
 * @property {import("./marks.js").Mark[]} [marks]
 * @property {import("./plot.js").Plot[]} plots
 * @property {import("./dom.js").Finding[]} findings
 */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
const DOUBLINGS = [0, 3, 5, 7];
/** @type {import("./stage.js").Mode[]} */
const MODES = ["sides", "wipe", "difference"];
/** A share of the pane's width. */
const WIPE_STEP = 0.05;
/** Screen pixels that the picture moves by. */
const PANS = { ArrowLeft: [32, 0], ArrowRight: [-32, 0], ArrowUp: [0, 32], ArrowDown: [0, -32] };
const FRAMES_AHEAD = 8;
/** With more animations than this, the buttons become a list. */
const MOST_BUTTONS = 14;
/** Arrows are lengthened until the clip's longest is about this many frame pixels. */
const READABLE_ARROW = 24;

/** @param {Arrow} arrow */
const lengthOf = (arrow) => Math.hypot(arrow.dx, arrow.dy);

/** The frame numbers that the scrubber stops at. @param {Clip} clip */
function stopsOf({ sides, frameNumbers, plots }) {
  if (frameNumbers.length > 0) return frameNumbers;
  const pictures = Math.max(0, ...sides.map((side) => side.frames.length));
  return Array.from({ length: pictures || Math.max(1, ...plots.map((plot) => plot.values.length)) }, (_, at) => at);
}

export class Viewer {
  element = make("section", { class: "viewer", tabindex: 0, "aria-label": "Viewer" });
  #zoomLabel = button("Fit", () => this.#stage.fit(), { title: "Fit (0). Ctrl and the wheel zoom; dragging, or Shift and the arrow keys, pans" });
  #stage = new Stage((scale) => (this.#zoomLabel.textContent = `${Math.round(100 * scale)}%`));
  #picker = make("div", { class: "bar" });
  #tools = make("div", { class: "bar tools" });
  #below = make("div");
  #playButton = button("Play", () => this.play(!this.#playing), { class: "primary play" });
  #scrubber = make("input", { type: "range", min: 0, step: 1, "aria-label": "Frame" });
  #clock = make("output", { class: "clock" });
  #transport = make("div", { class: "bar" });
  #clip;
  #stops = [0];
  /** Index into the stops. */
  #at = 0;
  /** The frame number that playing has reached, with its fraction. */
  #position = 0;
  #playing = false;
  #request = 0;
  #speed = 1;
  #shows = { arrows: true, marks: true };
  /** The skins chosen for single panes. @type {Map<number, string | null>} */
  #paneSkins = new Map();
  /** @type {Map<number, Arrow[]>} */
  #arrows = new Map();
  /** @type {ReturnType<typeof makePlot>[]} */
  #plots = [];

  /** @param {Clip[]} clips At least one. */
  constructor(clips) {
    this.clips = clips;
    this.#clip = clips[0];
    const speeds = SPEEDS.map((speed) => `${speed}×`);
    fill(this.#transport, [
      this.#playButton,
      button("‹", () => this.#step(-1), { "aria-label": "Previous frame" }),
      button("›", () => this.#step(1), { "aria-label": "Next frame" }),
      this.#scrubber,
      this.#clock,
      menu("Speed", speeds, SPEEDS.indexOf(1), (index) => (this.#speed = SPEEDS[index])),
    ]);
    fill(this.element, [make("div", { class: "bar" }, this.#picker, this.#tools), this.#stage.element, this.#transport, this.#below]);
    this.#scrubber.addEventListener("input", () => this.#step(this.#scrubber.valueAsNumber - this.#at));
    this.element.addEventListener("keydown", (event) => this.#press(event));
    // After a click, Space should pause, and not press that button again.
    this.element.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target instanceof Element && target.closest("button")) this.element.focus({ preventScroll: true });
    });
    this.replace(clips);
  }

  /** Shows other clips, keeping the view and the speed. @param {Clip[]} clips At least one. */
  replace(clips) {
    this.clips = clips;
    this.#stage.fit();
    this.#pick(clips[0]);
  }

  /** Plays from the start, unless the reader has asked for less motion. */
  autoplay() {
    this.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /** @param {boolean} playing */
  play(playing) {
    this.#playing = playing;
    this.#playButton.textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.#request);
    let before = performance.now();
    /** @param {number} now */
    const tick = (now) => {
      this.#advance(clamp(now - before, 0, 250) / 1000);
      before = now;
      this.#request = requestAnimationFrame(tick);
    };
    if (playing) this.#request = requestAnimationFrame(tick);
  }

  /** A menu that changes a clip's skin or view, and keeps the rest. @param {Clip} clip @param {"skin" | "view"} key @param {string} label */
  #variants(clip, key, label) {
    const other = key === "skin" ? "view" : "skin";
    const kin = this.clips.filter((one) => one[other] === clip[other]);
    const values = [...new Set(kin.map((one) => one[key]))];
    /** @param {number} index */
    const change = (index) => {
      const chosen = kin.filter((one) => one[key] === values[index]);
      const same = chosen.find((one) => one.name === this.#clip.name);
      const frame = this.#stops[this.#at];
      this.#paneSkins.clear();
      this.#pick(same ?? chosen[0]);
      if (same) this.#show(this.#nearest(frame));
      this.#picker.querySelector("select")?.focus();
    };
    const names = values.map((value) => value ?? "(none)");
    return values.some((value) => value !== null) && menu(label, names, values.indexOf(clip[key]), change);
  }

  /** Opens a clip, and offers the other animations of its skin and view. @param {Clip} clip */
  #pick(clip) {
    const offered = this.clips.filter((one) => one.skin === clip.skin && one.view === clip.view);
    /** @param {number} index */
    const open = (index) => this.#open(this.#dressed(offered[index]));
    const names = offered.map((one) => (one.tone === "bad" ? `✕ ${one.name}` : one.name));
    const buttons = offered.map((one) => toned(one.tone, one.name));
    fill(this.#picker, [
      this.#variants(clip, "skin", "Skin"),
      ...this.#paneSkinMenus(clip),
      this.#variants(clip, "view", "View"),
      offered.length > MOST_BUTTONS
        ? menu("Animation", names, offered.indexOf(clip), open)
        : choice("Animation", buttons, offered.indexOf(clip), open),
    ]);
    this.#open(this.#dressed(clip));
  }

  /** The clips of one animation in which a side has something to show. @param {Clip} clip @param {number} side */
  #wardrobe(clip, side) {
    return this.clips.filter((one) => one.name === clip.name && one.view === clip.view && one.sides[side]?.frames.length > 0);
  }

  /** The clip that a pane takes its side from: that of its own skin, else of the page's, else any. @param {Clip} clip @param {number} side */
  #worn(clip, side) {
    const wardrobe = this.#wardrobe(clip, side);
    const own = wardrobe.find((one) => one.skin === this.#paneSkins.get(side));
    return own ?? wardrobe.find((one) => one.skin === clip.skin) ?? wardrobe.at(0) ?? clip;
  }

  /** A clip with each pane in its own skin. @param {Clip} clip @returns {Clip} */
  #dressed(clip) {
    const worn = clip.sides.map((_, side) => this.#worn(clip, side));
    if (worn.every((one) => one.skin === clip.skin)) return clip;
    const sides = worn.map(({ sides, skin }, side) => ({ ...sides[side], label: `${sides[side].label} · ${skin ?? "(none)"}` }));
    return { ...clip, sides, findings: [] };
  }

  /** @param {Clip} clip */
  #paneSkinMenus(clip) {
    return clip.sides.map((_, side) => {
      const wardrobe = this.#wardrobe(clip, side);
      /** @param {number} index */
      const change = (index) => {
        this.#paneSkins.set(side, wardrobe[index].skin);
        this.#open(this.#dressed(this.clips.find((one) => one.skin === clip.skin && one.name === this.#clip.name) ?? clip));
      };
      const names = wardrobe.map((one) => one.skin ?? "(none)");
      return clip.sides.length > 1 && names.length > 1 && menu(`Pane ${side + 1}`, names, wardrobe.indexOf(this.#worn(clip, side)), change);
    });
  }

  /** @param {Clip} clip */
  #open(clip) {
    this.#clip = clip;
    this.#stops = stopsOf(clip);
    this.#scrubber.max = String(this.#stops.length - 1);
    const arrows = clip.arrows.filter((arrow) => lengthOf(arrow) > 0).sort((a, b) => lengthOf(b) - lengthOf(a));
    this.#arrows = new Map(arrows.map((arrow) => [arrow.frame, []]));
    arrows.forEach((arrow) => this.#arrows.get(arrow.frame)?.push(arrow));
    const room = arrows.length > 0 ? READABLE_ARROW / lengthOf(arrows[0]) : 1;
    this.#stage.arrowGain = [20, 10, 5, 2].find((gain) => gain <= room) ?? 1;

    /** @param {number} frame */
    const seek = (frame) => this.#step(this.#nearest(frame) - this.#at);
    this.#plots = clip.plots.map((plot) => makePlot(plot, this.#lastFrame(), seek));
    const plots = make("div", { class: "plots" }, ...this.#plots.map((plot) => plot.element));
    fill(this.#below, [plots, findingList(clip.findings, seek)]);
    this.#stage.element.hidden = this.#tools.hidden = clip.sides.length === 0;
    this.#transport.hidden = clip.sides.length + clip.plots.length === 0;
    this.#arrangeTools();
    this.#show(this.#nearest(clip.start));
    this.#stage.arrange(clip.sides.map((side) => side.label));
  }

  #arrangeTools() {
    const stage = this.#stage;
    const comparable = this.#clip.sides.length === 2 && this.#clip.sides.every((side) => side.frames.length > 0);
    if (!comparable) stage.mode = "sides";
    const gains = DOUBLINGS.map((doublings) => `${2 ** doublings}×`);
    const gain = menu("Gain", gains, DOUBLINGS.indexOf(stage.doublings), (index) => {
      stage.doublings = DOUBLINGS[index];
      stage.draw();
    });
    gain.hidden = stage.mode !== "difference";
    const modes = choice("Comparison", ["Side by side", "Wipe", "Difference"], MODES.indexOf(stage.mode), (index) => {
      stage.mode = MODES[index];
      gain.hidden = stage.mode !== "difference";
      stage.arrange();
    });
    const arrowLabel = stage.arrowGain > 1 ? `Drift arrows, ${stage.arrowGain}× their length` : "Drift arrows";
    const zoomOut = button("−", () => stage.zoomBy(1 / 2), { "aria-label": "Zoom out" });
    const zoomIn = button("+", () => stage.zoomBy(2), { "aria-label": "Zoom in" });
    fill(this.#tools, [
      comparable && modes,
      gain,
      this.#arrows.size > 0 && this.#overlayTick("arrows", arrowLabel),
      this.#clip.marks && this.#overlayTick("marks", "Events, boxes and points"),
      make("div", { class: "choice zoom" }, zoomOut, this.#zoomLabel, zoomIn),
    ]);
  }

  /** @param {"arrows" | "marks"} overlay @param {string} label */
  #overlayTick(overlay, label) {
    const tick = make("input", { type: "checkbox" });
    tick.checked = this.#shows[overlay];
    tick.addEventListener("change", () => {
      this.#shows[overlay] = tick.checked;
      this.#show(this.#at);
    });
    return make("label", { class: "menu" }, tick, label);
  }

  #lastFrame() {
    return Math.max(this.#stops[this.#stops.length - 1], ...this.#clip.plots.map((plot) => plot.values.length - 1));
  }

  /** The stop nearest a frame number. @param {number} frame */
  #nearest(frame) {
    const away = this.#stops.map((stop) => Math.abs(stop - frame));
    return away.reduce((best, distance, index) => (distance < away[best] ? index : best), 0);
  }

  /** Pauses, and moves by some stops, round the ends. @param {number} stops */
  #step(stops) {
    this.play(false);
    this.#show((this.#at + stops + this.#stops.length) % this.#stops.length);
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const { sides, fps } = this.#clip;
    const [first, last] = [this.#stops[0], this.#stops[this.#stops.length - 1]];
    // A cycle ends on the picture that it began with, and showing that twice would stutter.
    const closes = last > first && sides.length > 0 && sides.every(({ frames }) => frames[0] === frames.at(-1));
    const moved = this.#position - first + seconds * this.#speed * (fps > 0 ? fps : 12);
    const position = first + (moved % (last - first + (closes ? 0 : 1)));
    const at = this.#stops.findLastIndex((stop) => stop <= position);
    if (at !== this.#at) this.#show(at);
    this.#position = position;
  }

  /** @param {number} at */
  #show(at) {
    const { sides, fps } = this.#clip;
    const frame = this.#stops[at];
    [this.#at, this.#position] = [at, frame];
    this.#scrubber.value = String(at);
    this.#clock.textContent = `${frame} / ${this.#lastFrame()}${fps > 0 ? ` · ${(frame / fps).toFixed(2)} s` : ""}`;
    this.#plots.forEach((plot) => plot.mark(frame));
    /** @param {number} stop */
    const pictures = (stop) =>
      sides.map(({ frames }) => (frames.length > 0 ? load(frames[Math.min(stop, frames.length - 1)]) : undefined));
    this.#stage.arrows = (this.#shows.arrows && this.#arrows.get(frame)) || [];
    this.#stage.marks = this.#clip.marks?.filter((mark) => this.#shows.marks && mark.frame === frame) ?? [];
    this.#stage.show(pictures(at));
    for (let ahead = 1; ahead <= FRAMES_AHEAD; ahead++) pictures((at + ahead) % this.#stops.length);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target, key } = event;
    const ownsKey = target instanceof HTMLSelectElement || (key === " " && target !== this.element && target !== this.#scrubber);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      " ": () => this.play(!this.#playing),
      ArrowLeft: () => this.#step(-1),
      ArrowRight: () => this.#step(1),
      Home: () => this.#step(-this.#at),
      End: () => this.#step(-this.#at - 1),
      "+": () => this.#stage.zoomBy(2),
      "-": () => this.#stage.zoomBy(1 / 2),
      0: () => this.#stage.fit(),
      "[": () => this.#stage.moveWipe(-WIPE_STEP),
      "]": () => this.#stage.moveWipe(WIPE_STEP),
    };
    if (event.shiftKey) {
      for (const [arrow, way] of Object.entries(PANS)) actions[arrow] = () => this.#stage.panBy(way);
    }
    if (ownsKey || event.ctrlKey || event.metaKey || event.altKey || !actions[key]) return;
    event.preventDefault();
    actions[key]();
  }
}
