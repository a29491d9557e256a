// Placing labelled boxes by simulated annealing, after Davidson and Harel (1996).
//
// Springs alone would not do: the boxes are wide, and it is overlaps and crossings that make a graph hard to read.
"use strict";

const COSTS = { overlap: 30, pierce: 9, crossing: 5, length: 1.6, cramped: 18, crowding: 0.8, drift: 3 };
// The effort is the same for any graph: moves, times the boxes that each is compared with.
const EFFORT = 1_500_000;
const MAX_MOVES_A_BOX = 1500;

/** The same numbers each time, so that a report always looks the same. */
function randomNumbers(seed = 1) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/**
 * Set x and y on each box, within `field`. Boxes that have a `home` stay near it.
 * lines: {from, to, room}, where room is the width that the line's label needs.
 */
function arrange(boxes, lines, field) {
  const random = randomNumbers();
  const spread = () => random() + random() - 1;
  const linesOf = new Map(
    boxes.map((box) => [box, lines.filter(({ from, to }) => from === box || to === box)]),
  );
  const cost = (box) => costOf(box, boxes, lines, linesOf.get(box));
  const put = (box, { x, y }, reach) => {
    const within = (value, limit) => Math.max(-limit, Math.min(limit, value));
    box.x = within(x + spread() * reach * 1.6, field.w - box.w);
    box.y = within(y + spread() * reach, field.h - box.h);
  };
  for (const box of boxes) put(box, box.home ?? field, box.home ? 0 : field.h);
  const newcomers = boxes.filter((box) => !box.home);
  const heat = newcomers.length === boxes.length ? 8 : 1.5;
  const moves = Math.min(EFFORT / boxes.length, MAX_MOVES_A_BOX * boxes.length);
  const any = (items) => items[Math.floor(random() * items.length)];
  for (let move = 0; move < moves; move++) {
    const temperature = heat * (0.02 / heat) ** (move / moves);
    const box = any(newcomers.length && random() < 0.5 ? newcomers : boxes);
    const [before, { x, y }] = [cost(box), box];
    const line = random() < 0.3 && any(linesOf.get(box));
    // A jump to a neighbour's side gets a box past others that small steps would not.
    if (line) put(box, line.from === box ? line.to : line.from, 200);
    else put(box, box, 15 + 120 * Math.sqrt(temperature) * random());
    if (cost(box) - before > -temperature * Math.log(random())) Object.assign(box, { x, y });
  }
}

/** The part of the picture's cost that depends on where one box is. */
function costOf(box, boxes, lines, own) {
  let cost = box.home ? (COSTS.drift * Math.hypot(box.x - box.home.x, box.y - box.home.y)) / 100 : 0;
  for (const other of boxes) {
    if (other === box) continue;
    const depth = overlap(box, other, 12);
    if (depth) cost += COSTS.overlap * (1 + depth / 20);
    cost += (COSTS.crowding * overlap(box, other, 50)) / 25;
  }
  for (const { from, to } of lines) {
    if (from !== box && to !== box && pierces(from, to, box, 6)) cost += COSTS.pierce;
  }
  for (const { from, to, room } of own) {
    // 1 where the label just fits between the two boxes.
    const across = Math.abs(from.x - to.x) / (from.w + to.w + room + 30);
    const stretch = Math.max(across, Math.abs(from.y - to.y) / (from.h + to.h + 58));
    cost += (COSTS.length * Math.sqrt((from.x - to.x) ** 2 / 2 + (from.y - to.y) ** 2)) / 100;
    if (stretch < 1) cost += COSTS.cramped * (1 - stretch);
    for (const other of boxes)
      if (other !== from && other !== to && pierces(from, to, other, 6)) cost += COSTS.pierce;
    for (const other of lines) if (crosses(from, to, other.from, other.to)) cost += COSTS.crossing;
  }
  return cost;
}

/** A box on the line for its label, clear of `taken` if it can be. */
function placeLabel(from, to, width, taken) {
  const shares = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8];
  const places = shares.map((share) => ({ ...between(from, to, share), w: width / 2, h: 7 }));
  const clear = places.find((place) => taken.every((box) => !overlap(place, box, 2)));
  return { ...(clear ?? places[0]), isClear: Boolean(clear) };
}
