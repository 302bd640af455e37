// Building the page. Strings become text nodes or attribute values, so no name is ever read as markup.

/** @typedef {"plain" | "good" | "warn" | "bad"} Tone */
/** @typedef {{tone: Tone, text: string, frame?: number}} Finding */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, children);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

/** @param {Child} label @param {() => void} action @param {Record<string, string>} attributes */
export function button(label, action, attributes = {}) {
  const element = make("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * Buttons of which one is pressed.
 * @param {string} name @param {Child[]} labels @param {number} chosen @param {(index: number) => void} choose
 */
export function choice(name, labels, chosen, choose) {
  /** @param {number} pressed */
  const mark = (pressed) => buttons.forEach((one, at) => one.setAttribute("aria-pressed", String(at === pressed)));
  const buttons = labels.map((label, index) =>
    button(label, () => {
      mark(index);
      choose(index);
    }),
  );
  mark(chosen);
  return make("div", { class: "choice", role: "group", "aria-label": name }, ...buttons);
}

/**
 * A labelled drop-down list.
 * @param {string} name @param {string[]} labels @param {number} chosen @param {(index: number) => void} choose
 */
export function menu(name, labels, chosen, choose) {
  const select = make("select", { "aria-label": name });
  fill(
    select,
    labels.map((label) => make("option", {}, label)),
  );
  select.selectedIndex = chosen;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return make("label", { class: "menu" }, name, select);
}

/** A search box that reports its words in lower case. @param {(words: string[]) => void} search */
export function searchBox(search) {
  const box = make("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  box.addEventListener("input", () => search(box.value.toLowerCase().split(/\s+/).filter(Boolean)));
  return box;
}

/** @param {Tone} tone @param {string} text */
export function toned(tone, text) {
  return make("span", { class: `toned ${tone}` }, text);
}

/** @param {Finding[]} findings @param {(frame: number) => void} [jump] */
export function findingList(findings, jump) {
  // It may scroll, so the keyboard must be able to reach it.
  const list = make("ul", { class: "findings", tabindex: 0 });
  for (const { tone, text, frame } of findings) {
    const link = jump && frame !== undefined && button(`frame ${frame}`, () => jump(frame), { class: "link" });
    list.append(make("li", { class: tone }, toned(tone, text), link));
  }
  return list;
}

/** The top of every page. @param {[string, string][]} facts @param {Finding[]} findings */
export function heading(facts, findings) {
  const pairs = facts.map(([name, value]) => make("div", {}, make("dt", { title: name }, name), make("dd", {}, value)));
  const title = make("h1", {}, make("span", { class: "brand" }, "rigfarm"), make("bdi", {}, document.title));
  return make("header", {}, title, make("dl", { class: "facts" }, ...pairs), findingList(findings));
}

/** @param {string} id */
const textOf = (id) => document.getElementById(id)?.textContent ?? "";

/** A block of JSON in the page. @param {string} id @returns {unknown} */
export const embedded = (id) => JSON.parse(textOf(id));

/** The address of each picture, by its number. */
export const pictureUrls = textOf("pictures").split("\n");

/** A number to three significant digits. @param {number} value */
export const brief = (value) => String(Number(value.toPrecision(3)));

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Words as a POSIX shell reads them back. @param {string[]} words */
export const shellLine = (words) => words.map((word) => (/^[\w./:@=+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** A button that copies a box's text and says so. Where the clipboard is refused, the text is left selected. @param {HTMLTextAreaElement} box */
export function copyButton(box) {
  const copy = async () => {
    box.select();
    const done = await navigator.clipboard?.writeText(box.value).then(
      () => true,
      () => false,
    );
    element.textContent = done ? "Copied" : "Selected: press Ctrl+C";
    setTimeout(() => (element.textContent = "Copy"), 2500);
  };
  const element = button("Copy", copy, { "aria-live": "polite" });
  return element;
}

/** A command, with a button that copies it. @param {string} label @param {string[]} words */
export function commandBox(label, words) {
  const box = make("textarea", { rows: 2, readonly: "", class: "code", "aria-label": label }, shellLine(words));
  return make("div", { class: "command" }, box, copyButton(box));
}
