// The page's state, and showing it. Each step is kept in the browser's history, so Back undoes it.
"use strict";

// reading: the index of the open document, and at: an offset in it. pick: {entity} or {facts}, as indices.
let state = { ...NO_FILTERS, view: "overview", reading: null, at: 0, pick: null };
const shown = { filters: null, place: null, selected: null, graph: null, opener: null };

const VIEWS = {
  overview: overviewView,
  graph: (selected) => (shown.graph ??= new Graph(selected)).element,
  relations: relationsView,
  documents: documentsView,
};

function go(change, { isStep = true } = {}) {
  state = { ...state, ...change };
  history[isStep ? "pushState" : "replaceState"](state, "");
  if (change.pick && !byId("details").contains(document.activeElement)) shown.opener = document.activeElement;
  keepingFocus(show);
  if (change.pick) byId("details").focus({ preventScroll: true });
}

function unpick() {
  if (!state.pick) return;
  go({ pick: null });
  if (shown.opener?.isConnected) shown.opener.focus({ preventScroll: true });
}

/** If `redraw` replaces the element that has the focus, its successor gets it, or else the view. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  if (focused.isConnected) return;
  const successor = [...document.querySelectorAll("[data-key]:not(:disabled)")].find(
    ({ dataset }) => dataset.key === focused.dataset.key,
  );
  (successor ?? byId("view")).focus({ preventScroll: true });
}

function picked() {
  const facts = (state.pick?.facts ?? []).map((index) => corpus.facts[index]);
  const entities = facts.length ? [facts[0].head, facts[0].tail] : [corpus.entities[state.pick?.entity]];
  return { facts, entities: entities.filter(Boolean) };
}

function show() {
  if (shown.filters !== filtersOf(state)) {
    Object.assign(shown, {
      filters: filtersOf(state),
      selected: new Selected(state),
      graph: null,
      place: null,
    });
    showFilters();
    showTotals(shown.selected);
  }
  const place = JSON.stringify([state.view, state.reading, state.at]);
  if (shown.place !== place) {
    shown.place = place;
    for (const tab of document.querySelectorAll("nav button")) {
      tab.setAttribute("aria-current", tab.dataset.view === state.view);
    }
    byId("view").replaceChildren(VIEWS[state.view](shown.selected));
    byId("view").scrollTop = 0;
    document.querySelector(".sought")?.scrollIntoView({ block: "center" });
  }
  if (state.view === "graph") shown.graph.highlight(picked());
  else highlightText(picked(), shown.selected);
  byId("details").replaceChildren(html("div", {}, detailsPanel(picked(), shown.selected)));
  byId("details").classList.toggle("open", Boolean(state.pick));
  byId("details").scrollTop = 0;
}

function showTotals({ documents, entities, facts, relationCounts }) {
  byId("totals").textContent = [
    counted(documents.length, "document"),
    counted(
      sum(documents, ({ doc }) => doc.tokens),
      "token",
    ),
    counted(entities.length, "entity", "entities"),
    counted(
      sum(facts, ({ index }) => relationCounts[index]),
      "relation",
    ),
  ].join(" · ");
}

for (const tab of document.querySelectorAll("nav button")) {
  const only = () => state.doc ?? (corpus.documents.length === 1 ? 0 : null);
  tab.addEventListener("click", () => go({ view: tab.dataset.view, reading: only(), at: 0 }));
}
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") unpick();
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});
window.addEventListener("popstate", (event) => {
  // A reload keeps the history, though the file may by then hold another corpus.
  if (event.state?.visit !== state.visit) return;
  state = event.state;
  keepingFocus(show);
});
setUpFilters();
go({ visit: Date.now() }, { isStep: false });
