// Which entities and links the graph shows.
"use strict";

const NEIGHBOURS_A_CLICK = 6;
const MAX_NODES = 150;
// Links for each node, besides those of the entity that is picked. More make a tangle.
const LINKS_A_NODE = 1.1;
const MIN_LINKS = 20;

class Subgraph {
  /** Begins with the `size` strongest entities. A link is all the facts between two of them. */
  constructor(selected, size) {
    this.selected = selected;
    this.factsOf = new Map();
    for (const fact of selected.allFacts) {
      if (fact.head === fact.tail) continue;
      for (const entity of [fact.head, fact.tail]) {
        if (this.factsOf.has(entity)) this.factsOf.get(entity).push(fact);
        else this.factsOf.set(entity, [fact]);
      }
    }
    this.links = new Map();
    this.nodes = new Set();
    this.begin(size);
  }

  weightOf = (fact) => this.selected.weights[fact.index];

  /** An entity's links, strongest first, and last those to words like "it". Each is as strong as its best fact. */
  linksOf(entity) {
    if (!this.links.has(entity)) {
      const groups = groupBy(this.factsOf.get(entity) ?? [], ({ head, tail }) =>
        head === entity ? tail : head,
      );
      const links = [...groups].map(([other, facts]) => ({ other, facts, weight: this.weightOf(facts[0]) }));
      this.links.set(
        entity,
        descending(links, ({ other, weight }) => (other.type.isGeneric ? -1 / weight : weight)),
      );
    }
    return this.links.get(entity);
  }

  hiddenLinksOf = (entity) => this.linksOf(entity).filter(({ other }) => !this.nodes.has(other));

  begin(size) {
    const related = this.selected.entities.filter((entity) => this.factsOf.has(entity));
    const named = related.filter((entity) => !entity.type.isGeneric);
    // Links are made only for the likely candidates: there may be a hundred thousand entities.
    const candidates = descending(named.length ? named : related, (entity) =>
      sum(this.factsOf.get(entity), this.weightOf),
    );
    const strength = (entity) => sum(this.linksOf(entity), ({ weight }) => weight);
    const isLinked = (entity) => this.linksOf(entity).some(({ other }) => this.nodes.has(other));
    for (const entity of descending(candidates.slice(0, 4 * size), strength)) {
      // A node without a line says nothing, so it brings a neighbour: if it can, one that joins it to the rest.
      const neighbours = this.linksOf(entity)
        .slice(0, 30)
        .map(({ other }) => other);
      const [companion] = descending(neighbours, (other) =>
        other.type.isGeneric ? -2 : isLinked(other) - 1 / (1 + strength(other)),
      );
      const arrivals = isLinked(entity) ? [entity] : [entity, companion];
      if (this.nodes.size + arrivals.length > size) break;
      for (const arrival of arrivals) this.nodes.add(arrival);
    }
    // What a search found is shown among its neighbours.
    if (this.selected.pattern) for (const entity of [...this.nodes]) this.expand(entity, size);
  }

  /** Add an entity and its strongest hidden neighbours. */
  expand(entity, limit = MAX_NODES) {
    if (!this.factsOf.has(entity)) return;
    const arrivals = this.hiddenLinksOf(entity).map(({ other }) => other);
    for (const arrival of [entity, ...arrivals.slice(0, NEIGHBOURS_A_CLICK)]) {
      if (this.nodes.size < limit) this.nodes.add(arrival);
    }
  }

  /** The links among the nodes. The main ones are a maximum spanning forest and the strongest of the rest. */
  edges() {
    const links = [...this.nodes].flatMap((one) =>
      this.linksOf(one)
        .filter(({ other }) => this.nodes.has(other) && one.index < other.index)
        .map(({ other, facts, weight }) => ({ ends: [one, other], facts, weight })),
    );
    const edges = descending(links, ({ weight }) => weight);
    const parents = new Map();
    const root = (entity) => (parents.has(entity) ? root(parents.get(entity)) : entity);
    for (const edge of edges) {
      const [one, other] = edge.ends.map(root);
      edge.isMain = one !== other;
      if (edge.isMain) parents.set(one, other);
    }
    const room = Math.max(MIN_LINKS, Math.ceil(this.nodes.size * LINKS_A_NODE)) - parents.size;
    for (const edge of edges.filter(({ isMain }) => !isMain).slice(0, room)) edge.isMain = true;
    return edges;
  }
}
