// The blind ballot: the viewer, and a form that gives the voter a result file. No candidate's source is shown.
import { choice, copyButton, embedded, fill, heading, make, shellLine } from "./dom.js";
import { Viewer } from "./viewer.js";

/** @typedef {{ballot: string, rigc: string, animation: string | null, candidates: {label: string, digest: string}[]}} Manifest */
/** @typedef {[code: string, meaning: string][]} Reasons */
/** @typedef {{spec: string, clip: import("./viewer.js").Clip, winnerReasons: Reasons, tieReasons: Reasons}} Form */

const manifest = /** @type {Manifest} */ (embedded("rigc-ballot-manifest"));
const form = /** @type {Form} */ (embedded("data"));
const candidates = manifest.candidates.map(({ label, digest }) => ({ label, digest }));
const fileName = `vote-${manifest.ballot}.json`;

const answer = { choice: "", reasonCode: "" };
const reasonRow = make("div", { class: "bar" });
const remark = make("textarea", { rows: 2, placeholder: "Why, in your own words (optional)", "aria-label": "Reason" });
const resultText = make("textarea", { rows: 8, readonly: "", class: "code", "aria-label": "Result" });
const saveLink = make("a", { class: "button primary", download: fileName }, `Save ${fileName}`);
const ownName = decodeURIComponent(location.pathname.split("/").at(-1) ?? "");
const ballotFlag = ["", "ballot.html"].includes(ownName) ? [] : [`--ballot=${ownName}`];
const command = make("code", {}, shellLine(["rigfarm", "vote", "--record", fileName, ...ballotFlag]));
const handOver = make("div", { hidden: "" }, make("div", { class: "bar" }, saveLink, copyButton(resultText), command), resultText);

/** @param {Partial<typeof answer>} change */
function writeResult(change) {
  const { ballot, animation, rigc: player } = manifest;
  const [reason, at] = [remark.value, new Date().toISOString()];
  const result = { spec: form.spec, ballot, animation, candidates, ...Object.assign(answer, change), reason, at, player };
  resultText.value = `${JSON.stringify(result, null, 2)}\n`;
  // A lone surrogate has been escaped by now, so this cannot throw.
  saveLink.href = `data:application/json,${encodeURIComponent(resultText.value)}`;
  handOver.hidden = !answer.choice || !answer.reasonCode;
}

/** No reason is chosen for the voter. @param {number} index */
function chooseWinner(index) {
  const winner = candidates.at(index)?.label;
  const reasons = winner ? form.winnerReasons : form.tieReasons;
  const meanings = reasons.map(([, meaning]) => meaning);
  fill(reasonRow, [choice("Because", meanings, -1, (chosen) => writeResult({ reasonCode: reasons[chosen][0] }))]);
  writeResult({ choice: winner ?? "tie", reasonCode: "" });
}

remark.addEventListener("input", () => writeResult({}));
const winners = choice("Choice", [...candidates.map(({ label }) => label), "Tie"], -1, chooseWinner);
const question = make("div", { class: "bar" }, make("h2", {}, "Which is best?"), winners);
const paper = make("section", { class: "card paper" }, question, reasonRow, remark, handOver);
const viewer = new Viewer([form.clip]);
const shown = make("section", { class: "card" }, viewer.element);
document.body.append(heading([["Ballot", manifest.ballot]], []), make("main", {}, shown, paper));
viewer.autoplay();
