// The report: a table of results, and the chosen one in the viewer. The address remembers which.
import { Approvals } from "./approval.js";
import { Detail } from "./detail.js";
import { choice, embedded, heading, make, searchBox, toned } from "./dom.js";
import { Table } from "./table.js";

/** @typedef {import("./dom.js").Finding} Finding */
/** @typedef {import("./approval.js").Approvable["approval"]} Approval */
/** @typedef {[string, string, import("./dom.js").Tone, import("./table.js").Cell[], Finding[], import("./viewer.js").Clip[], Approval?, string[][]?]} StoredRow */
/** @typedef {{findings: Finding[], facts: [string, string][], columns: import("./table.js").Column[], rowHeading: string, rows: StoredRow[], approve?: string[], explain?: string[]}} Report */

const report = /** @type {Report} */ (embedded("data"));
const results = report.rows.map(([name, status, tone, cells, findings, clips, approval, changes = []], index) => {
  const sentences = [...findings, ...clips.flatMap((clip) => clip.findings)].map((finding) => finding.text);
  const words = [name, status, ...cells.filter((cell) => typeof cell === "string"), ...sentences].join("\n");
  return { name, status, tone, findings, clips, approval, changes, cells: [index + 1, name, status, ...cells], words: words.toLowerCase() };
});

const detail = new Detail(report.explain ?? []);
/** @type {Approvals<(typeof results)[number]>} */
const approvals = new Approvals(results, report.approve ?? [], () => table.draw());

/** A click is a step that Back undoes; the arrow keys are not. @param {(typeof results)[number]} result @param {boolean} isStep */
function openResult(result, isStep) {
  detail.open(result);
  const address = `#${encodeURIComponent(result.name)}`;
  // A page that is held in a notebook has no address of its own.
  if (address !== location.hash && location.protocol !== "about:") history[isStep ? "pushState" : "replaceState"](null, "", address);
}

const fixedColumns = [
  { title: "#", decimals: 0 },
  { title: report.rowHeading || "Name", decimals: null },
  { title: "Status", decimals: null },
];
const table = new Table([...fixedColumns, ...report.columns], results, openResult, approvals);

/** @type {{words: string[], status?: string}} */
const wanted = { words: [] };
const tally = make("output", { class: "tally" });

/** @param {Partial<typeof wanted>} change */
function filterResults(change) {
  const { words, status } = Object.assign(wanted, change);
  const kept = results.filter((row) => row.status === (status ?? row.status) && words.every((word) => row.words.includes(word)));
  table.show(kept);
  tally.textContent = `${kept.length.toLocaleString("en")} of ${results.length.toLocaleString("en")}`;
}

const statuses = [...new Set(results.map((row) => row.status))];
const statusLabels = statuses.map((status) => {
  const alike = results.filter((row) => row.status === status);
  return toned(alike[0].tone, `${status} ${alike.length.toLocaleString("en")}`);
});
const filters = make(
  "div",
  { class: "bar" },
  searchBox((words) => filterResults({ words })),
  choice("Status", ["All", ...statusLabels], 0, (index) => filterResults({ status: statuses[index - 1] })),
  tally,
);

/** @param {(typeof results)[number]} row */
const hasDetail = (row) => row.findings.length + row.clips.length > 0;
detail.element.hidden = !results.some(hasDetail) && !report.explain?.length;
table.element.classList.toggle("long", results.length > 8);
table.element.classList.toggle("alone", detail.element.hidden);
const listing = make("section", { class: "card" }, filters, table.element);
// A page about one rig needs no list.
listing.hidden = report.columns.length === 0;
const layout = { class: results.some((row) => row.approval && row.clips.length > 0) ? "reviewing" : "" };
document.body.append(heading(report.facts, report.findings), make("main", layout, approvals.element, listing, detail.element));
filterResults({});

const addressed = () => results.find((row) => `#${encodeURIComponent(row.name)}` === location.hash);
function openAddressed() {
  const row = addressed() ?? (report.explain?.length ? results[0] : results.find(hasDetail));
  if (row) table.select(row);
}
addEventListener("hashchange", openAddressed);
openAddressed();
