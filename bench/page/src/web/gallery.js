// The index of a folder of rigs: each one's sheets, with links to its other files.
import { embedded, findingList, heading, make, searchBox } from "./dom.js";

/** @typedef {import("./dom.js").Finding} Finding */
/** @typedef {{caption: string, picture: string, links: [string, string][]}} Sheet */
/** @typedef {{facts: [string, string][], findings: Finding[], exhibits: {name: string, findings: Finding[], sheets: Sheet[]}[]}} Gallery */

const gallery = /** @type {Gallery} */ (embedded("data"));

/** @param {Sheet} sheet */
function sheetFigure({ caption, picture, links }) {
  const anchors = links.map(([label, href]) => make("a", { href }, label));
  const image = make("a", { href: picture }, make("img", { loading: "lazy", alt: caption, src: picture }));
  return make("figure", {}, make("figcaption", {}, make("bdi", {}, caption), ...anchors), image);
}

const cards = gallery.exhibits.map(({ name, findings, sheets }) => {
  const figures = sheets.map(sheetFigure);
  const list = findingList(findings);
  const element = make("section", { class: "card" }, make("h2", {}, make("bdi", {}, name)), list, make("div", { class: "sheets" }, ...figures));
  return { element, figures, about: `${name}\n${list.textContent}` };
});
const nothing = make("p", { class: "nothing", role: "status" });
const search = searchBox((words) => {
  /** @param {string} text */
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const { element, figures, about } of cards) {
    for (const figure of figures) figure.hidden = !matches(`${about}\n${figure.textContent}`);
    element.hidden = !matches(about) && figures.every((figure) => figure.hidden);
  }
  nothing.textContent = cards.every((card) => card.element.hidden) ? "No rig or animation matches." : "";
});
const exhibits = make("main", {}, make("div", { class: "bar" }, search, nothing));
cards.forEach((card) => exhibits.append(card.element));
document.body.append(heading(gallery.facts, gallery.findings), exhibits);
