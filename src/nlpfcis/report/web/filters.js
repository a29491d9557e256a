// The search box and the filters.
"use strict";

// A longer menu is slow to open, and no way to find a document.
const MENU_DOCUMENTS = 1000;
const TYPING_PAUSE_MS = 150;

const filtersOf = (source) => JSON.stringify(Object.keys(NO_FILTERS).map((name) => source[name]));
const isFiltered = () => filtersOf(state) !== filtersOf(NO_FILTERS);

function setUpFilters() {
  let timer;
  const afterPause = () => {
    clearTimeout(timer);
    const change = () => ({ query: byId("search").value, least: Number(byId("score").value) });
    timer = setTimeout(() => go(change(), { isStep: false }), TYPING_PAUSE_MS);
  };
  byId("search").addEventListener("input", afterPause);
  byId("score").addEventListener("input", afterPause);
  byId("score").addEventListener("input", showLeast);
  const chosen = ({ value }) => (value === "" ? null : Number(value));
  byId("label").addEventListener("change", ({ target }) => go({ label: chosen(target) }));
  byId("document").addEventListener("change", ({ target }) =>
    go({ doc: chosen(target), reading: chosen(target), at: 0 }),
  );
  byId("clear").addEventListener("click", () => [go(NO_FILTERS), byId("search").focus()]);

  const byName = (one, other) => one.name.localeCompare(other.name);
  const labels = [...corpus.labels].sort(byName).map(({ name, index }) => new Option(name, index));
  build(byId("label"), [], {}, [new Option("All relations", ""), labels]);
  byId("label").hidden = !labels.length;
  const unlisted = corpus.documents.length - MENU_DOCUMENTS;
  build(byId("document"), [], {}, [
    new Option("All documents", ""),
    corpus.documents.slice(0, MENU_DOCUMENTS).map(({ id, index }) => new Option(id, index)),
    unlisted > 0 &&
      html("option", { disabled: "" }, `${number(unlisted)} more: open one and choose “Its graph”`),
  ]);
  const isScored = ({ score }) => score !== null;
  byId("scores").hidden = !corpus.documents.some(
    (doc) => doc.mentions.some(isScored) || doc.relations.some(isScored),
  );
  const types = corpus.types.map((type, index) => ({ ...type, index })).sort(byName);
  build(byId("types"), [], {}, types.map(typeButton));
}

function typeButton({ name, colour, index }) {
  const onclick = () => {
    const others = state.types.filter((each) => each !== index);
    go({ types: state.types.includes(index) ? others : [...others, index] });
  };
  return html("button.type", { "--colour": colour, value: index, onclick }, name);
}

function showLeast() {
  byId("least").value = Number(byId("score").value).toFixed(2);
}

function showFilters() {
  // Setting it needlessly would interrupt an input method.
  if (byId("search").value !== state.query) byId("search").value = state.query;
  byId("label").value = state.label ?? "";
  const menu = byId("document");
  menu.value = state.doc ?? "";
  if (menu.selectedIndex < 0) menu.add(new Option(corpus.documents[state.doc].id, state.doc, false, true), 1);
  byId("score").value = state.least;
  showLeast();
  for (const button of byId("types").children) {
    button.setAttribute("aria-pressed", state.types.includes(Number(button.value)));
  }
  byId("clear").hidden = !isFiltered();
}
