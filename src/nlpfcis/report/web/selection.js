// What the filters and the search leave of the corpus.
"use strict";

const NO_FILTERS = { query: "", types: [], label: null, doc: null, least: 0 };

/** A search as a pattern, or null. It ignores case, and spacing around punctuation and Chinese characters. */
function patternOf(query, flags = "") {
  const literal = (text) => [...text].map((letter) => `\\u{${letter.codePointAt(0).toString(16)}}`).join("");
  const parts = query.match(/(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+|\S/gu);
  return parts && new RegExp(parts.map(literal).join("\\s*"), `iu${flags}`);
}

/** Every way in which an entity is written. Worked out at the first search. */
function formsOf(entity) {
  return (entity.forms ??= [...new Set(entity.clusters.flatMap(({ mentions }) => mentions.map(textOf)))].join(
    "\0",
  ));
}

class Selected {
  /** types: indices, where none means all. label, doc: an index or null. least: a score. */
  constructor({ query, types, label, doc, least }) {
    this.pattern = patternOf(query);
    this.types = new Set(types.length ? types.map((index) => corpus.types[index]) : corpus.types);
    this.label = corpus.labels[label];
    this.doc = corpus.documents[doc];
    this.least = least;
    // By the index of the entity or fact.
    this.mentionCounts = new Uint32Array(corpus.entities.length);
    this.relationCounts = new Uint32Array(corpus.facts.length);
    this.weights = new Float64Array(corpus.facts.length);
    this.matches = corpus.entities.map((entity) => this.pattern?.test(formsOf(entity)) ?? true);
    this.labelMatches = corpus.labels.map(({ name }) => this.pattern?.test(name) ?? true);

    const rows = (this.doc ? [this.doc] : corpus.documents).map((each) => this.count(each));
    /** These ignore the search, so that what it finds keeps its neighbours. */
    this.allFacts = descending(
      corpus.facts.filter((fact) => this.relationCounts[fact.index]),
      (fact) => this.weights[fact.index],
    );
    this.facts = this.allFacts.filter((fact) => this.finds(fact));
    // With a relation chosen, or found by its label, the entities of interest are those that have it.
    const related = new Uint8Array(corpus.entities.length);
    for (const { head, label, tail } of this.facts) {
      const byLabel = this.labelMatches[label.index];
      for (const { index } of [head, tail]) related[index] ||= byLabel || this.matches[index];
    }
    const isListed = ({ index }) =>
      this.mentionCounts[index] && (related[index] || (!this.label && this.matches[index]));
    this.entities = descending(corpus.entities.filter(isListed), ({ index }) => this.mentionCounts[index]);
    this.documents = rows.filter((row) => this.lists(row, types.length > 0 || least > 0));
  }

  /** A document's mentions and relations that pass, counted. */
  count(doc) {
    const row = { doc, mentions: 0, relations: 0 };
    for (const mention of doc.mentions) {
      if (!this.keepsMention(mention)) continue;
      const { index } = mention.cluster.entity;
      this.mentionCounts[index]++;
      row.mentions += this.matches[index];
    }
    for (const relation of doc.relations) {
      if (!this.keepsRelation(relation)) continue;
      this.relationCounts[relation.fact.index]++;
      this.weights[relation.fact.index] += relation.score ?? 1;
      row.relations += this.finds(relation.fact);
    }
    return row;
  }

  lists({ doc, mentions, relations }, needsMentions) {
    if (mentions && !this.label) return true;
    if (relations || this.label || needsMentions) return relations > 0;
    return !this.pattern || this.pattern.test(doc.id) || this.pattern.test(doc.text);
  }

  finds({ head, label, tail }) {
    return this.matches[head.index] || this.matches[tail.index] || this.labelMatches[label.index];
  }

  /** What was given has no score, and passes any threshold. */
  passes = ({ score }) => score === null || score >= this.least;

  holds = ({ doc, entity }) => (!this.doc || doc === this.doc) && this.types.has(entity.type);

  keepsMention = (mention) => this.holds(mention.cluster) && this.passes(mention);

  keepsCluster = (cluster) => this.holds(cluster) && (!this.least || cluster.mentions.some(this.passes));

  keepsRelation = (relation) =>
    (!this.label || relation.fact.label === this.label) &&
    this.passes(relation) &&
    this.keepsCluster(relation.head) &&
    this.keepsCluster(relation.tail);

  /** The facts that say most about the corpus: strong ones between entities that are often mentioned. */
  mainFacts() {
    const fame = (entity) => (entity.type.isGeneric ? 0 : Math.log1p(this.mentionCounts[entity.index]));
    const worth = ({ index, head, tail }) =>
      head === tail ? 0 : this.weights[index] * fame(head) * fame(tail);
    return (this.main ??= descending(this.facts, worth));
  }

  mentionsOf(entity) {
    return entity.clusters.flatMap((cluster) => cluster.mentions.filter(this.keepsMention));
  }

  relationsOf(fact) {
    return descending(
      fact.relations.filter(this.keepsRelation),
      ({ score, evidence }) => score ?? 1 + Math.sign(evidence.length),
    );
  }

  factsOf(entity) {
    return this.allFacts.filter((fact) => fact.head === entity || fact.tail === entity);
  }
}
