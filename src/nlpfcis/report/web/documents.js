// The Documents view: a list, and a reader that shows a long document a page at a time.
"use strict";

const PAGE_CHARACTERS = 12_000;

function documentsCard(selected, options = { first: 50, step: 100 }) {
  const row = ({ doc, mentions, relations }) => {
    const at = selected.pattern?.exec(doc.text)?.index ?? 0;
    const from = whole(doc.text, Math.max(0, at - 30));
    const counts = [
      counted(doc.tokens, "token"),
      counted(mentions, "mention"),
      counted(relations, "relation"),
    ];
    return html(
      "button.document",
      { onclick: () => go({ view: "documents", reading: doc.index, at, pick: null }) },
      html("b", {}, doc.id),
      html("span.count", {}, counts.join(" · ")),
      html(
        "span.opening",
        { lang: doc.lang },
        from > 0 && "…",
        doc.text.slice(from, whole(doc.text, from + 240)),
      ),
    );
  };
  return html(
    "section.card",
    {},
    heading("h2", "Documents", selected.documents.length),
    selected.documents.length ? paged(selected.documents, row, options) : nothing("documents"),
  );
}

/** Where each page starts: at a sentence, unless that is longer than a page. */
function pagesOf(doc) {
  const starts = [0];
  while (starts.at(-1) + PAGE_CHARACTERS < doc.text.length) {
    const limit = starts.at(-1) + PAGE_CHARACTERS;
    const sentence = doc.sentences[sentenceAt(doc, limit)];
    starts.push(sentence > starts.at(-1) && sentence <= limit ? sentence : whole(doc.text, limit));
  }
  return starts;
}

function documentsView(selected) {
  const doc = corpus.documents[state.reading];
  if (!doc) return documentsCard(selected);
  const starts = pagesOf(doc);
  const page = starts.findLastIndex((start) => start <= state.at);
  const button = (text, change, isOff) =>
    html(
      "button.outlined",
      { "data-key": text, disabled: isOff ? "" : undefined, onclick: () => go(change) },
      text,
    );
  const pager = () =>
    starts.length > 1 &&
    html(
      "div.pager",
      {},
      button("Previous", { at: starts[page - 1] }, page === 0),
      html("span.count", {}, `Page ${number(page + 1)} of ${number(starts.length)}`),
      button("Next", { at: starts[page + 1] }, page === starts.length - 1),
    );
  return html(
    "article.card.reader",
    {},
    html(
      "div.toolbar",
      {},
      button("All documents", { reading: null, doc: null }),
      html("h2", {}, doc.id),
      button("Its graph", { view: "graph", doc: doc.index, pick: null }),
      pager(),
    ),
    html(
      "div.text",
      { lang: doc.lang },
      pageText(doc, starts[page], starts[page + 1] ?? doc.text.length, selected),
    ),
    pager(),
  );
}

function pageText(doc, from, to, selected) {
  const isKept = (each) => selected.types.has(each.cluster.entity.type) && selected.passes(each);
  const mentions = doc.mentions.filter((each) => each.start < to && each.end > from && isKept(each));
  const pattern = patternOf(state.query, "g");
  const hits = [...(pattern ? doc.text.slice(from, to).matchAll(pattern) : [])].map((found) => ({
    start: from + found.index,
    end: from + found.index + found[0].length,
  }));
  const element = ({ type, cluster, score }, isLast) => {
    if (!cluster) return html("span.hit");
    const { entity } = cluster;
    return html("mark", {
      ...pressable(() => pickEntity(entity)),
      "--colour": type.colour,
      "data-tag": isLast ? type.name : undefined,
      "data-entity": entity.index,
      title: [entity.name, type.name, score?.toFixed(2)].filter(Boolean).join(" · "),
    });
  };
  const sentences = [];
  for (let index = sentenceAt(doc, from); doc.sentences[index] < to; index++) {
    const [start, end] = sentenceEdges(doc, index);
    const isSought = state.at > from && start <= state.at && state.at < end;
    sentences.push(
      html(
        isSought ? "p.sought" : "p",
        { dir: "auto", "data-sid": doc.sids?.[index] ?? index + 1, "data-sentence": index },
        marked(doc.text, Math.max(start, from), Math.min(end, to), [...mentions, ...hits], element),
      ),
    );
  }
  return sentences;
}

/** Show in the reader which mentions and sentences the details are about. */
function highlightText({ entities, facts }, selected) {
  const numbers = new Set(entities.map(({ index }) => String(index)));
  for (const mark of document.querySelectorAll(".text mark")) {
    mark.classList.toggle("picked", numbers.has(mark.dataset.entity));
  }
  const relations = facts.flatMap((fact) => selected.relationsOf(fact));
  const cited = new Set(
    relations.flatMap(({ head, evidence }) => (head.doc.index === state.reading ? evidence : [])),
  );
  for (const sentence of document.querySelectorAll(".text p")) {
    sentence.classList.toggle("cited", cited.has(Number(sentence.dataset.sentence)));
  }
}
