// Shows one frame of each side. No pixel is ever read back, because browsers forbid that for local files.
import { brief, clamp, fill, make, pictureUrls } from "./dom.js";
import { drawMarks } from "./marks.js";

/** @typedef {{frame: number, part: string, centre: [number, number], dx: number, dy: number}} Arrow */
/** @typedef {"sides" | "wipe" | "difference"} Mode */
/** @typedef {HTMLImageElement | undefined} Shown A loaded or broken picture, or none. */

const CACHED_PICTURES = 800;
const LABELLED_ARROWS = 5;
const LABEL_LETTERS = 24;
const MOST_ZOOM = 64;
/** How strongly the first side shows behind a difference, to say where it is. */
const GHOST = 0.14;

/** The pictures used last, oldest first. @type {Map<number, HTMLImageElement>} */
const loaded = new Map();

/** Starts loading a picture, if need be. @param {number} number */
export function load(number) {
  const image = loaded.get(number) ?? make("img", { src: pictureUrls[number] });
  loaded.delete(number);
  loaded.set(number, image);
  if (loaded.size > CACHED_PICTURES) loaded.delete(loaded.keys().next().value ?? number);
  return image;
}

/** @param {HTMLCanvasElement} canvas */
const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * |a − b| times 2^doublings. It is taken over black and over white, so that a change of alpha alone shows too.
 * @param {HTMLImageElement[]} images @param {number} width @param {number} height @param {number} doublings
 */
function difference(images, width, height, doublings) {
  /** @param {HTMLCanvasElement[]} layers @param {GlobalCompositeOperation} operation */
  const combine = ([under, over], operation) => {
    penOf(under).globalCompositeOperation = operation;
    penOf(under).drawImage(over, 0, 0);
    return under;
  };
  /** @param {HTMLImageElement} image @param {string} ground */
  const flatten = (image, ground) => {
    const pen = penOf(make("canvas", { width, height }));
    pen.fillStyle = ground;
    pen.fillRect(0, 0, width, height);
    pen.drawImage(image, 0, 0);
    return pen.canvas;
  };
  const pairs = ["#000", "#fff"].map((ground) => images.map((image) => flatten(image, ground)));
  const result = combine(
    pairs.map((pair) => combine(pair, "difference")),
    "lighten",
  );
  for (let done = 0; done < doublings; done++) combine([result, result], "lighter");
  penOf(result).globalAlpha = GHOST;
  return combine([result, flatten(images[0], "#000")], "lighter");
}

/** @param {CanvasRenderingContext2D} pen @param {number[]} from @param {number[]} to */
function strokeArrow(pen, [x, y], [toX, toY]) {
  const angle = Math.atan2(toY - y, toX - x);
  const head = Math.min(8, Math.hypot(toX - x, toY - y) / 2);
  pen.beginPath();
  pen.arc(x, y, 1.5, 0, 2 * Math.PI);
  pen.moveTo(x, y);
  pen.lineTo(toX, toY);
  for (const turn of [-0.5, 0.5]) {
    pen.moveTo(toX, toY);
    pen.lineTo(toX - head * Math.cos(angle + turn), toY - head * Math.sin(angle + turn));
  }
  pen.lineCap = "round";
  for (const [colour, width] of Object.entries({ "#fff": 4.5, "#e0146c": 2 })) {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }
}

/** Panes that zoom and pan together. */
export class Stage {
  element = make("div", { class: "stage" });
  /** @type {Mode} */
  mode = "sides";
  /** Where the wipe stands, as a share of the pane's width. */
  wipe = 0.5;
  /** How often differences are doubled. */
  doublings = 3;
  /** How many times too long arrows are drawn. */
  arrowGain = 1;
  /** Longest first. @type {Arrow[]} */
  arrows = [];
  /** @type {import("./marks.js").Mark[]} */
  marks = [];
  /** 1 fits the pane. */
  #zoom = 1;
  /** In frame pixels. */
  #pan = [0, 0];
  /** Screen pixels for each frame pixel. */
  #scale = 1;
  /** @type {string[]} */
  #labels = [];
  /** @type {Shown[]} */
  #images = [];
  /** @type {HTMLCanvasElement[]} */
  #canvases = [];

  /** @param {(scale: number) => void} onScale Told the size of a frame pixel on the screen. */
  constructor(onScale) {
    this.onScale = onScale;
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Lays out panes for the mode. @param {string[]} labels */
  arrange(labels = this.#labels) {
    this.#labels = labels;
    const panes = this.mode === "sides" ? labels.map((label) => [label]) : [labels];
    this.#canvases = panes.map((own) => this.#makeCanvas(own.join(" against ")));
    const captions = panes.map((own) => make("figcaption", {}, ...own.map((label) => make("span", {}, make("bdi", {}, label)))));
    fill(
      this.element,
      this.#canvases.map((canvas, index) => make("figure", {}, captions[index], canvas)),
    );
    this.element.dataset.mode = this.mode;
    this.draw();
  }

  /** Shows a picture for each side, once all have loaded, so that the sides never fall out of step. @param {Shown[]} images */
  show(images) {
    this.#images = images;
    for (const image of images) if (image && !image.complete) image.onload = image.onerror = () => this.draw();
    this.draw();
  }

  /** @param {number} factor @param {number[]} about Screen pixels from the pane's centre that stay put. */
  zoomBy(factor, about = [0, 0]) {
    const zoom = clamp(this.#zoom * factor, 1 / 4, MOST_ZOOM);
    this.#pan = this.#pan.map((pan, axis) => pan + (about[axis] / this.#scale) * (this.#zoom / zoom - 1));
    this.#zoom = zoom;
    this.draw();
  }

  /** @param {number[]} way In screen pixels. */
  panBy(way) {
    this.#pan = this.#pan.map((pan, axis) => pan + way[axis] / this.#scale);
    this.draw();
  }

  /** @param {number} share Of the pane's width. */
  moveWipe(share) {
    this.wipe = clamp(this.wipe + share, 0, 1);
    this.draw();
  }

  fit() {
    [this.#zoom, this.#pan] = [1, [0, 0]];
    this.draw();
  }

  /** @param {string} label */
  #makeCanvas(label) {
    const canvas = make("canvas", { role: "img", "aria-label": label });
    /** @type {number[] | undefined} */
    let held;
    /** @param {PointerEvent} event */
    const drag = ({ offsetX, offsetY, shiftKey }) => {
      if (!held) return;
      const [before, now] = [held, [offsetX, offsetY]];
      if (this.mode === "wipe" && !shiftKey) this.wipe = clamp(offsetX / canvas.clientWidth, 0, 1);
      else this.#pan = this.#pan.map((pan, axis) => pan + (now[axis] - before[axis]) / this.#scale);
      held = now;
      this.draw();
    };
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      held = [event.offsetX, event.offsetY];
      drag(event);
    });
    canvas.addEventListener("pointermove", drag);
    canvas.addEventListener("lostpointercapture", () => (held = undefined));
    canvas.addEventListener("dblclick", () => this.fit());
    canvas.addEventListener("wheel", (event) => {
      // A pinch arrives as the wheel with Ctrl. The plain wheel is left to scroll the page.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const about = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
      this.zoomBy(2 ** clamp(-event.deltaY / 100, -0.5, 0.5), about);
    });
    return canvas;
  }

  draw() {
    const waiting = this.#images.some((image) => image && !image.complete);
    this.element.setAttribute("aria-busy", String(waiting));
    if (waiting) return;
    const size = [
      Math.max(1, ...this.#images.map((image) => image?.naturalWidth ?? 0)),
      Math.max(1, ...this.#images.map((image) => image?.naturalHeight ?? 0)),
    ];
    this.#canvases.forEach((canvas, index) => this.#drawPane(canvas, index, size));
    this.onScale(this.#scale);
  }

  /** @param {HTMLCanvasElement} canvas @param {number} index @param {number[]} size Of the largest frame. */
  #drawPane(canvas, index, size) {
    const room = [canvas.clientWidth, canvas.clientHeight];
    if (!room[0] || !room[1]) return;
    [canvas.width, canvas.height] = room.map((side) => Math.round(side * devicePixelRatio));
    const pen = penOf(canvas);
    pen.scale(devicePixelRatio, devicePixelRatio);
    const { borderColor, fontFamily } = getComputedStyle(canvas);
    Object.assign(pen, { font: `600 12px ${fontFamily}`, fillStyle: borderColor });
    pen.fillRect(0, 0, room[0], room[1]);
    const images = this.mode === "sides" ? [this.#images[index]] : this.#images;
    const whole = images.filter((image) => image !== undefined).filter((image) => image.naturalWidth > 0);
    const problem = images.includes(undefined) ? "No frames" : "This picture's file is missing";
    canvas.title = whole.length < images.length ? problem : "";
    if (canvas.title) {
      Object.assign(pen, { fillStyle: "#858c98", textAlign: "center" });
      pen.fillText(problem, room[0] / 2, room[1] / 2);
      return;
    }
    const scale = (this.#scale = this.#zoom * Math.min(room[0] / size[0], room[1] / size[1]));
    const [left, top] = room.map((side, axis) => Math.round(side / 2 + (this.#pan[axis] - size[axis] / 2) * scale));
    pen.imageSmoothingEnabled = scale < 3;
    pen.imageSmoothingQuality = "high";
    /** The style sheet's chequers show through where it is clear. @param {HTMLImageElement | HTMLCanvasElement} picture */
    const place = (picture) => {
      const [width, height] = [Math.round(picture.width * scale), Math.round(picture.height * scale)];
      pen.clearRect(left, top, width, height);
      pen.drawImage(picture, left, top, width, height);
    };
    place(this.mode === "difference" ? difference(whole, size[0], size[1], this.doublings) : whole[0]);
    if (this.mode === "wipe") this.#drawWipe(pen, room, () => place(whole[1]));
    const marks = this.marks.filter((mark) => this.mode !== "sides" || mark.side === index);
    drawMarks(pen, marks, room, ([x, y]) => [left + x * scale, top + y * scale]);
    canvas.setAttribute("aria-description", marks.map(({ kind, label }) => `${kind} ${label}`).join(", "));
    if (index === this.#canvases.length - 1) this.#drawArrows(pen, [left, top], room[0]);
  }

  /** @param {CanvasRenderingContext2D} pen @param {number[]} room @param {() => void} drawRight */
  #drawWipe(pen, [width, height], drawRight) {
    const edge = Math.round(this.wipe * width);
    pen.save();
    pen.beginPath();
    pen.rect(edge, 0, width, height);
    pen.clip();
    pen.fillRect(0, 0, width, height);
    drawRight();
    pen.restore();
    pen.fillStyle = "#3b6fe0";
    pen.fillRect(edge - 1, 0, 2, height);
    pen.beginPath();
    pen.roundRect(edge - 5, height / 2 - 16, 10, 32, 5);
    pen.fill();
  }

  /** @param {CanvasRenderingContext2D} pen @param {number[]} corner @param {number} width */
  #drawArrows(pen, [left, top], width) {
    const reach = this.#scale * this.arrowGain;
    const placed = this.arrows.map(({ part, centre, dx, dy }) => {
      const from = [left + centre[0] * this.#scale, top + centre[1] * this.#scale];
      // The end of a long name, which is often a path, says most.
      const name = part.length > LABEL_LETTERS ? `…${part.slice(-LABEL_LETTERS).trimStart()}` : part;
      const to = [from[0] + dx * reach, from[1] + dy * reach];
      return { text: `${name}  ${brief(Math.hypot(dx, dy))} px`, from, to };
    });
    // Labels stand at the pane's edge, in the order of their parts, so that none covers what it names.
    const labelled = placed.slice(0, LABELLED_ARROWS).sort((a, b) => a.from[1] - b.from[1]);
    const isLeft = labelled.reduce((sum, { from }) => sum + from[0] - width / 2, 0) >= 0;
    for (const [line, { text, from }] of labelled.entries()) {
      const wide = Math.min(pen.measureText(text).width + 10, width - 8);
      const [x, y] = [isLeft ? 4 : Math.max(0, width - wide - 4), 4 + 20 * line];
      Object.assign(pen, { strokeStyle: "#858c98", lineWidth: 1, fillStyle: "#1b1f27d9" });
      pen.beginPath();
      pen.moveTo(isLeft ? x + wide : x, y + 9);
      pen.lineTo(from[0], from[1]);
      pen.stroke();
      pen.beginPath();
      pen.roundRect(x, y, wide, 18, 4);
      pen.fill();
      pen.fillStyle = "#fff";
      pen.fillText(text, x + 5, y + 13, wide - 10);
    }
    placed.forEach(({ from, to }) => strokeArrow(pen, from, to));
  }
}
