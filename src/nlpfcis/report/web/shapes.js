// Drawing the graph's nodes and edges.
"use strict";

const NODE_FONT = "500 13px";
const LABEL_FONT = "11px";
const LINE_WIDTH = 130;
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, font) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

function shortened(text, font, width) {
  const letters = [...text.slice(0, 100)];
  if (widthOf(text, font) <= width) return text;
  while (widthOf(`${letters.join("")}…`, font) > width) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

/** A name on one line, or on two that are about as long as each other. */
function wrapped(name) {
  if (widthOf(name, NODE_FONT) <= LINE_WIDTH) return [name];
  const words = name.slice(0, 200).match(/\p{Script=Han}\s*|[^\s\p{Script=Han}]+\s*/gu) ?? [];
  const splits = words.slice(1).map((_, at) => [
    words
      .slice(0, at + 1)
      .join("")
      .trim(),
    words.slice(at + 1).join(""),
  ]);
  const longest = (lines) => Math.max(...lines.map((line) => widthOf(line, NODE_FONT)));
  const fitting = splits.filter(([first]) => longest([first]) <= LINE_WIDTH * 1.2);
  const [best = [name]] = descending(fitting, (lines) => -longest(lines));
  return best.map((line) => shortened(line, NODE_FONT, LINE_WIDTH * 1.2));
}

/** hidden: how many of its neighbours a click can still add. That number only falls, so its room is enough. */
function boxOf(entity, hidden) {
  const lines = wrapped(entity.name);
  const badge = hidden ? widthOf(`+${hidden}`, LABEL_FONT) + 5 : 0;
  const w = (Math.max(...lines.map((line) => widthOf(line, NODE_FONT))) + badge) / 2 + 9;
  return { x: 0, y: 0, w, h: 5.5 + 7.5 * lines.length, lines, badge, home: null };
}

function labelOf({ facts }) {
  const first = shortened(facts[0].label.name, LABEL_FONT, 100);
  const others = new Set(facts.map(({ label }) => label)).size - 1;
  return others ? `${first} +${others}` : first;
}

function nodeShape(entity, { x, y, w, h, lines, badge }, hidden, action) {
  const description = `${entity.name} (${entity.type.name})${hidden ? `, ${number(hidden)} more related` : ""}`;
  return svg(
    "g.node",
    {
      ...pressable(action),
      "--colour": entity.type.colour,
      "data-key": `node ${entity.index}`,
      "aria-label": description,
      transform: `translate(${x} ${y})`,
    },
    svg("title", {}, description),
    svg("rect", { x: -w, y: -h, width: 2 * w, height: 2 * h, rx: 8 }),
    lines.map((line, index) => svg("text", { x: hidden && -badge / 2, y: 15 * index - h + 13 }, line)),
    hidden > 0 && svg("text.badge", { x: w - 5 - badge / 2 }, `+${hidden}`),
  );
}

/** The line, and apart from it the label, which lies above all lines. The arrow is that of the first fact. */
function edgeShapes(edge, boxes, taken) {
  const [head, tail] = [edge.facts[0].head, edge.facts[0].tail].map((entity) => boxes.get(entity));
  const [from, to] = [exit(head, tail, 1), exit(tail, head, 3)];
  const text = labelOf(edge);
  const place = placeLabel(from, to, widthOf(text, LABEL_FONT), taken);
  if (place.isClear && edge.isMain) taken.push(place);
  const description = edge.facts
    .map((fact) => `${fact.head.name} → ${fact.label.name} → ${fact.tail.name}`)
    .join("\n");
  const d = `M${from.x} ${from.y}L${to.x} ${to.y}`;
  const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const action = () => pickFacts(edge.facts);
  const line = svg(
    "g.edge",
    {
      ...pressable(action),
      "aria-label": description,
      "--width": Math.min(3, 1 + Math.log1p(edge.weight) / 3),
    },
    svg("title", {}, description),
    svg("path.reach", { d }),
    svg("path.line", { d }),
    svg("path.arrow", { d: "M1 0L-8 -4L-8 4Z", transform: `translate(${to.x} ${to.y}) rotate(${angle})` }),
  );
  const label = svg(
    place.isClear ? "text.edge-label" : "text.edge-label.crowded",
    { x: place.x, y: place.y, onclick: pressable(action).onclick, "aria-hidden": true },
    text,
  );
  return { line, label };
}
