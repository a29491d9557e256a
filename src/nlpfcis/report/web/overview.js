// The Overview: the most frequent entities by type, relations by label, and documents.
"use strict";

function overviewView(selected) {
  const frequency = (entity) => selected.mentionCounts[entity.index];
  // The types that take part in most relations come first, which puts numbers and dates late.
  const ends = new Map(corpus.types.map((type) => [type, 0]));
  for (const { head, tail } of selected.facts)
    for (const { type } of [head, tail]) ends.set(type, ends.get(type) + 1);
  const byType = descending([...groupBy(selected.entities, ({ type }) => type)], ([type, entities]) =>
    type.isGeneric ? 0 : ends.get(type) + 1 - 1 / sum(entities, frequency),
  );
  const typeCard = ([type, entities]) => {
    const row = (each) => barRow(each.name, frequency(each), frequency(entities[0]), () => pickEntity(each));
    return html(
      "section.card",
      { "--colour": type.colour },
      heading("h3.type", type.name, entities.length),
      paged(entities, row, { first: 6, step: 20 }),
    );
  };
  return html(
    "div.overview",
    {},
    html("div.halves", {}, labelsCard(selected), documentsCard(selected, { first: 4, step: 20 })),
    html("h2", {}, "Entities by type, with the number of mentions"),
    byType.length ? html("div.cards", {}, paged(byType, typeCard, { first: 24 })) : nothing("entities"),
  );
}

function labelsCard(selected) {
  const totals = [...groupBy(selected.facts, (fact) => fact.label)].map(([label, facts]) => ({
    label,
    count: sum(facts, (fact) => selected.relationCounts[fact.index]),
  }));
  const counts = descending(totals, ({ count }) => count);
  const row = ({ label, count }) =>
    barRow(label.name, count, counts[0].count, () => go({ view: "relations", label: label.index }));
  return html(
    "section.card.labels",
    {},
    heading(
      "h2",
      "Relations by label",
      sum(counts, ({ count }) => count),
    ),
    counts.length ? paged(counts, row, { first: 7 }) : nothing("relations"),
  );
}
