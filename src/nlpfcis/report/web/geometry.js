// Boxes and lines. A box is its centre {x, y} and its half-width and half-height {w, h}.
"use strict";

/** How deep two boxes overlap once they are `margin` larger, or 0. */
function overlap(one, other, margin) {
  const across = one.w + other.w + margin - Math.abs(one.x - other.x);
  const down = one.h + other.h + margin - Math.abs(one.y - other.y);
  return Math.max(0, Math.min(across, down));
}

/** Whether the line between two points passes within `margin` of a box. */
function pierces(from, to, box, margin) {
  const w = box.w + margin;
  const h = box.h + margin;
  const dx = (to.x - from.x) / 2;
  const dy = (to.y - from.y) / 2;
  const x = from.x + dx - box.x;
  const y = from.y + dy - box.y;
  if (Math.abs(x) > w + Math.abs(dx) || Math.abs(y) > h + Math.abs(dy)) return false;
  return Math.abs(dx * y - dy * x) < w * Math.abs(dy) + h * Math.abs(dx);
}

const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/** Whether the lines ab and cd cross, other than at an end. */
const crosses = (a, b, c, d) => turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;

const between = (from, to, share) => ({
  x: from.x + (to.x - from.x) * share,
  y: from.y + (to.y - from.y) * share,
});

/** Where the line from a box's centre towards a point leaves the box, `margin` out. */
function exit(box, towards, margin) {
  const shares = [
    (box.w + margin) / Math.abs(towards.x - box.x),
    (box.h + margin) / Math.abs(towards.y - box.y),
  ];
  return between(box, towards, Math.min(...shares, 1));
}

/** The smallest box around some others. */
function around(boxes) {
  const [left, top] = [Math.min(...boxes.map((b) => b.x - b.w)), Math.min(...boxes.map((b) => b.y - b.h))];
  const [right, bottom] = [
    Math.max(...boxes.map((b) => b.x + b.w)),
    Math.max(...boxes.map((b) => b.y + b.h)),
  ];
  return { x: (left + right) / 2, y: (top + bottom) / 2, w: (right - left) / 2, h: (bottom - top) / 2 };
}
