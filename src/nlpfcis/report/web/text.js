// Text with mentions marked in it.
"use strict";

// A sentence longer than this many characters is quoted only around its marks.
const LONG_SENTENCE = 700;
const CONTEXT = 150;
const MARKS_A_ROLE = 10;

const byStart = (one, other) => one.start - other.start;

/** An offset, moved back if it would split a surrogate pair. */
const whole = (text, at) => (/[\udc00-\udfff]/.test(text[at] ?? "") ? at - 1 : at);

/**
 * The text from `from` to `to`, with `element(mark, isLast)` around each {start, end} of `marks`.
 * Marks nest, and one that crosses another's end goes on in a second element.
 */
function marked(text, from, to, marks, element) {
  const inside = marks.filter((mark) => mark.start < to && mark.end > from);
  const opening = groupBy(inside, (mark) => Math.max(mark.start, from));
  const cuts = [...new Set([from, to, ...opening.keys(), ...inside.map((mark) => Math.min(mark.end, to))])];
  cuts.sort((one, other) => one - other);
  const open = [{ mark: { end: Infinity }, node: document.createDocumentFragment() }];
  for (const [index, cut] of cuts.slice(0, -1).entries()) {
    const ended = open.findIndex(({ mark }) => mark.end <= cut);
    const crossing = ended < 0 ? [] : open.splice(ended).filter(({ mark }) => mark.end > cut);
    const starting = [...crossing.map(({ mark }) => mark), ...(opening.get(cut) ?? [])];
    for (const mark of descending(starting, ({ end }) => end)) {
      const isLast = open.every((outer) => outer.mark.end >= mark.end);
      open.push({ mark, node: open.at(-1).node.appendChild(element(mark, isLast)) });
    }
    open.at(-1).node.append(text.slice(cut, cuts[index + 1]));
  }
  return open[0].node;
}

/** The parts of a sentence that are worth quoting. */
function excerpts(text, from, to, marks) {
  if (to - from <= LONG_SENTENCE) return [[from, to]];
  const parts = [];
  const first = [...groupBy(marks, ({ role }) => role).values()].flatMap((same) =>
    same.slice(0, MARKS_A_ROLE),
  );
  for (const { start, end } of first.length ? first.sort(byStart) : [{ start: from, end: from + CONTEXT }]) {
    const part = [Math.max(from, start - CONTEXT), Math.min(to, end + CONTEXT)].map((at) => whole(text, at));
    if (parts.length && part[0] <= parts.at(-1)[1]) parts.at(-1)[1] = Math.max(parts.at(-1)[1], part[1]);
    else parts.push(part);
  }
  return parts;
}

/** A sentence with its marks, each {start, end, type, role}, and a link to its place in the document. */
function quote(doc, sentence, marks) {
  const [from, to] = sentenceEdges(doc, sentence);
  const inside = marks.filter(({ start, end }) => start < to && end > from).sort(byStart);
  const parts = excerpts(doc.text, from, to, inside);
  const element = (mark, isLast) =>
    html("mark", { "--colour": mark.type.colour, "data-tag": isLast ? mark.role : undefined });
  const onclick = () => go({ view: "documents", reading: doc.index, at: inside[0]?.start ?? from });
  return html(
    "blockquote",
    {},
    html(
      "p",
      { lang: doc.lang, dir: "auto" },
      parts.map(([start, end]) => [start > from && " … ", marked(doc.text, start, end, inside, element)]),
      parts.at(-1)[1] < to && " …",
    ),
    html("button.plain.source", { onclick }, `${doc.id}, sentence ${doc.sids?.[sentence] ?? sentence + 1}`),
  );
}

/** The mentions of a relation's head and tail, as marks. */
function endsOf(relation) {
  return ["head", "tail"].flatMap((role) => relation[role].mentions.map((mention) => ({ ...mention, role })));
}

/** Its evidence or, if it cites none, the first sentence that names both ends, or else the first for each. */
function sentencesOf(relation) {
  if (relation.evidence.length) return relation.evidence;
  const [heads, tails] = [relation.head, relation.tail].map(({ doc, mentions }) =>
    mentions.map(({ start }) => sentenceAt(doc, start)),
  );
  const both = heads.find(Set.prototype.has, new Set(tails));
  return both === undefined ? [heads[0], tails[0]].sort((one, other) => one - other) : [both];
}
