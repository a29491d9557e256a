// The side panel: an entity's mentions in context, or a relation's evidence.
"use strict";

function detailsPanel({ entities, facts }, selected) {
  if (!entities.length) return suggestions(selected);
  return [
    html(
      "button.plain.close",
      { onclick: unpick, "aria-label": "Close the details", title: "Close (Esc)" },
      "×",
    ),
    facts.length ? facts.map((fact) => factDetails(fact, selected)) : entityDetails(entities[0], selected),
  ];
}

function suggestions(selected) {
  const doc = state.view === "documents" && corpus.documents[state.reading];
  const own = doc && new Set(doc.relations.filter(selected.keepsRelation).map((relation) => relation.fact));
  const pairs = groupBy(selected.mainFacts().slice(0, 200), ({ head, tail }) =>
    [head.index, tail.index].sort().join(),
  );
  const bestOfEachPair = [...pairs.values()].slice(0, 20).map(([best]) => best);
  const facts = doc ? selected.mainFacts().filter((fact) => own.has(fact)) : bestOfEachPair;
  if (facts.length && state.view !== "relations") {
    return [
      html("h2", {}, doc ? "Relations in this document" : "Main relations"),
      html("p.hint", {}, "Choose one to read its evidence."),
      factList(facts, selected),
    ];
  }
  return html("p.empty", {}, "Choose an entity to see its mentions, or a relation to see its evidence.");
}

function entityDetails(entity, selected) {
  const mentions = selected.mentionsOf(entity);
  const facts = selected.factsOf(entity);
  const documents = new Set(mentions.map(({ cluster }) => cluster.doc));
  const isName = ({ type }) => !type.isGeneric;
  const forms = descending([...groupBy(mentions.filter(isName), textOf)], ([, same]) => same.length).map(
    ([form]) => form,
  );
  const others = forms.filter((form) => form !== entity.name);
  // Mentions that are close together in one sentence share a quotation.
  const place = ({ cluster: { doc }, start }) => {
    const sentence = sentenceAt(doc, start);
    return [doc.index, sentence, Math.floor((start - doc.sentences[sentence]) / LONG_SENTENCE)].join();
  };
  const inContext = (marks) =>
    quote(marks[0].cluster.doc, sentenceAt(marks[0].cluster.doc, marks[0].start), marks);
  return [
    html("p.type", { "--colour": entity.type.colour }, entity.type.name),
    html("h2.name", { dir: "auto" }, entity.name),
    html(
      "p.hint",
      {},
      `${counted(mentions.length, "mention")} in ${counted(documents.size, "document")}`,
      others.length > 0 &&
        `, also as ${others
          .slice(0, 5)
          .map((form) => `“${form}”`)
          .join(", ")}`,
      others.length > 5 && ` and in ${counted(others.length - 5, "other way")}`,
    ),
    facts.length > 0 && [
      state.view !== "graph" &&
        html("button.outlined", { onclick: () => go({ view: "graph" }) }, "Show in the graph"),
      heading("h3", "Relations", facts.length),
      factList(facts, selected, { first: 4, step: 20 }),
    ],
    heading("h3", "Mentions", mentions.length),
    paged([...groupBy(mentions, place).values()], inContext, { first: 10, step: 30 }),
  ];
}

function factDetails(fact, selected) {
  const end = (entity) => html("button.end", { onclick: () => pickEntity(entity) }, entityName(entity));
  const statement = (relation) => {
    const marks = endsOf(relation);
    const origin = relation.score === null ? "Given" : `Score ${relation.score.toFixed(2)}`;
    return html(
      "div.statement",
      {},
      html("p.hint", {}, origin, !relation.evidence.length && ", with no evidence. Its ends are named here:"),
      sentencesOf(relation).map((sentence) => quote(relation.head.doc, sentence, marks)),
    );
  };
  const relations = selected.relationsOf(fact);
  return html(
    "section.evidence",
    {},
    html("h2", {}, end(fact.head), html("span.label", {}, fact.label.name), end(fact.tail)),
    relations.length ? paged(relations, statement, { first: 5, step: 20 }) : nothing("relations"),
  );
}
