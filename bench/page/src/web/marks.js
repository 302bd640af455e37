// Events, boxes and points, drawn over a picture that does not show them.

/** @typedef {{frame: number, side: number, kind: "box" | "point" | "event", label: string, corners: [number, number][]}} Mark */

/** Of the first side and of the second. They differ in their dashes too, for eyes that cannot tell the colours. */
const MARK_STYLES = [
  { colour: "#b45309", dashes: [5, 3] },
  { colour: "#0e7490", dashes: [] },
];
/** Screen pixels. */
const POINT_RADIUS = 4;
const POINT_REACH = 18;
const BADGE_HEIGHT = 18;

/** @param {CanvasRenderingContext2D} pen @param {Mark["kind"]} kind @param {number[][]} corners */
function traceMark(pen, kind, corners) {
  pen.beginPath();
  if (kind === "box") {
    corners.forEach(([x, y]) => pen.lineTo(x, y));
    pen.closePath();
    return;
  }
  const [[x, y], [toX, toY]] = corners;
  const angle = Math.atan2(toY - y, toX - x);
  pen.arc(x, y, POINT_RADIUS, angle, angle + 2 * Math.PI);
  pen.lineTo(x + POINT_REACH * Math.cos(angle), y + POINT_REACH * Math.sin(angle));
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {string} colour @param {number[]} corner @param {number[]} room */
function drawBadge(pen, text, colour, [x, y], [width, height]) {
  const wide = pen.measureText(text).width + 10;
  const [left, top] = [Math.max(0, Math.min(x, width - wide)), Math.max(0, Math.min(y, height - BADGE_HEIGHT))];
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(left, top, wide, BADGE_HEIGHT, 4);
  pen.fill();
  pen.fillStyle = "#fff";
  pen.fillText(text, left + 5, top + 13);
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Mark[]} marks @param {number[]} room The pane's size.
 * @param {(corner: number[]) => number[]} toScreen
 */
export function drawMarks(pen, marks, room, toScreen) {
  let events = 0;
  const named = new Set();
  for (const { side, kind, label, corners } of marks) {
    const { colour, dashes } = MARK_STYLES[side % MARK_STYLES.length];
    if (kind === "event") {
      drawBadge(pen, `⚑ ${label}`, colour, [4, room[1] - (BADGE_HEIGHT + 4) * ++events], room);
      continue;
    }
    const placed = corners.map(toScreen);
    traceMark(pen, kind, placed);
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 4, lineJoin: "round" });
    pen.stroke();
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    pen.setLineDash(kind === "box" ? dashes : []);
    pen.stroke();
    pen.setLineDash([]);
    // A label stands clear above its highest corner, and once where both sides share a pane.
    const [x, y] = placed.reduce((highest, corner) => (corner[1] < highest[1] ? corner : highest), [0, Infinity]);
    if (!named.has(label)) drawBadge(pen, label, colour, [x, y - BADGE_HEIGHT - (kind === "box" ? 4 : POINT_REACH)], room);
    named.add(label);
  }
}
