// The data that contents.py wrote, as linked objects.
//
// An entity spans the corpus. A cluster is its mentions that corefer within one document. A relation links two
// clusters, and a fact is all the relations with the same label between the same two entities.
"use strict";

function readCorpus(data) {
  const types = data.types.map(([name, colour, isGeneric]) => ({ name, colour, isGeneric }));
  const labels = data.labels.map((name, index) => ({ index, name }));
  const entities = data.entities.map(([name, type], index) => ({
    index,
    name,
    type: types[type],
    clusters: [],
  }));
  const facts = [];
  const factOfKey = new Map();

  function factOf(head, label, tail) {
    const key = (head.index * entities.length + tail.index) * labels.length + label.index;
    if (!factOfKey.has(key)) {
      facts.push({ index: facts.length, head, label, tail, relations: [] });
      factOfKey.set(key, facts.at(-1));
    }
    return factOfKey.get(key);
  }

  const documents = data.documents.map((source, index) => {
    const doc = { ...source, index };
    doc.clusters = source.entities.map((entity) => {
      const cluster = { doc, entity: entities[entity], mentions: [] };
      cluster.entity.clusters.push(cluster);
      return cluster;
    });
    doc.mentions = source.mentions.map(([start, end, type, place, score]) => {
      const mention = { start, end, type: types[type], cluster: doc.clusters[place], score };
      mention.cluster.mentions.push(mention);
      return mention;
    });
    doc.relations = source.relations.map(([from, to, label, score, evidence]) => {
      const [head, tail] = [doc.clusters[from], doc.clusters[to]];
      const relation = { head, tail, score, evidence, fact: factOf(head.entity, labels[label], tail.entity) };
      relation.fact.relations.push(relation);
      return relation;
    });
    return doc;
  });
  return { types, labels, entities, facts, documents };
}

const textOf = (mention) => mention.cluster.doc.text.slice(mention.start, mention.end);

/** The index of the sentence that holds a character. */
function sentenceAt(doc, offset) {
  let [low, high] = [0, doc.sentences.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (doc.sentences[middle] <= offset) low = middle;
    else high = middle;
  }
  return low;
}

const sentenceEdges = (doc, index) => [doc.sentences[index], doc.sentences[index + 1] ?? doc.text.length];

const corpus = readCorpus(JSON.parse(byId("data").textContent));
