// One process, so that Chromium starts once. RIGFARM names the binary.
import "./changes.js";
import "./exports.js";
import "./next-step.js";
import "./preview.js";
import "./report.js";
import "./vote.js";
