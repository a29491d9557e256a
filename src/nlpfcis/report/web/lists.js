// The rows that several views are made of, and the Relations view.
"use strict";

const pickEntity = (entity) => go({ pick: { entity: entity.index } });
const pickFacts = (facts) => go({ pick: { facts: facts.map((fact) => fact.index) } });

const nothing = (what) => html("p.empty", {}, `No ${what}${isFiltered() ? " match the filters" : ""}.`);
const heading = (tag, text, count) => html(tag, {}, text, " ", html("span.count", {}, number(count)));

function entityName({ name, type }) {
  return html("span.entity", { "--colour": type.colour, title: type.name, dir: "auto" }, name);
}

/** A name and a count, over a bar that shows the count's share of `most`. */
function barRow(name, count, most, onclick) {
  const properties = { onclick, title: name, "--share": `${(100 * count) / most}%` };
  return html(
    "button.bar",
    properties,
    html("span", { dir: "auto" }, name),
    html("span.count", {}, number(count)),
  );
}

/** "3× · 0.98": how often a fact is stated, and its best score. */
function strengthOf(fact, selected) {
  const relations = selected.relationsOf(fact);
  const parts = [relations.length > 1 && `${number(relations.length)}×`, relations[0]?.score?.toFixed(2)];
  return parts.filter(Boolean).join(" · ");
}

function factRow(fact, selected) {
  return html(
    "button.fact",
    { onclick: () => pickFacts([fact]) },
    html("span.triple", {}, triple(fact)),
    html("span.count", {}, strengthOf(fact, selected)),
  );
}

function triple({ head, label, tail }) {
  return [entityName(head), " ", html("span.label", {}, label.name), " ", entityName(tail)];
}

function factList(facts, selected, options) {
  return facts.length ? paged(facts, (fact) => factRow(fact, selected), options) : nothing("relations");
}

function relationsView(selected) {
  return html(
    "section.card.relations",
    {},
    heading("h2", "Distinct relations, strongest first", selected.facts.length),
    factList(selected.facts, selected, { first: 100, step: 200 }),
  );
}
