// The Graph view: the strongest entities first, and their neighbours on a click.
"use strict";

// Square pixels for each node, with its share of lines and labels.
const AREA_A_NODE = 19_500;

class Graph {
  constructor(selected) {
    this.selected = selected;
    this.canvas = svg("svg", { tabindex: 0, role: "group", "aria-label": "Graph", onclick: unpick });
    this.viewport = new Viewport(this.canvas);
    this.caption = html("p.hint");
    const button = (text, name, onclick) =>
      html("button.outlined", { onclick, "aria-label": name, title: name }, text);
    this.element = html(
      "div.graph",
      {},
      this.canvas,
      html(
        "div.toolbar",
        {},
        this.caption,
        button("−", "Zoom out", () => this.viewport.zoom(0.8)),
        button("+", "Zoom in", () => this.viewport.zoom(1.25)),
        button("Fit", "Fit the whole graph", () => this.fit()),
        button("Reset", "Reset to the strongest entities", () => [this.begin(), unpick()]),
      ),
    );
  }

  /** Called once the element is on the page, and so has a size. */
  begin() {
    this.size = {
      w: Math.max(600, this.canvas.clientWidth) / 2 - 20,
      h: Math.max(450, this.canvas.clientHeight) / 2 - 20,
    };
    this.capacity = Math.max(24, Math.min(48, Math.round((4 * this.size.w * this.size.h) / AREA_A_NODE)));
    this.subgraph = new Subgraph(this.selected, this.capacity);
    this.boxes = new Map();
    this.growth = 1;
    this.draw();
  }

  expand(entity) {
    this.subgraph.expand(entity);
    if (this.subgraph.nodes.size > this.boxes.size) this.draw(entity);
  }

  draw(centre) {
    const { nodes } = this.subgraph;
    this.edges = this.subgraph.edges();
    this.place();
    const taken = [...this.boxes.values()];
    for (const edge of descending(this.edges, ({ isMain }) => isMain)) {
      Object.assign(edge, edgeShapes(edge, this.boxes, taken));
    }
    this.shapes = new Map();
    for (const [entity, box] of this.boxes) {
      const action = () => [this.expand(entity), pickEntity(entity)];
      this.shapes.set(entity, nodeShape(entity, box, this.subgraph.hiddenLinksOf(entity).length, action));
    }
    keepingFocus(() =>
      this.canvas.replaceChildren(
        svg(
          "g",
          {},
          this.edges.map(({ line }) => line),
        ),
        svg(
          "g",
          {},
          this.edges.map(({ label }) => label),
        ),
        svg("g", {}, [...this.shapes.values()]),
      ),
    );
    const total = counted(this.subgraph.factsOf.size, "related entity", "related entities");
    const advice =
      nodes.size < MAX_NODES
        ? "Click one to expand it, or a link for its evidence."
        : "The graph is full: reset it, search or filter.";
    const caption = `${nodes.size} of ${total}, with their strongest links. ${advice}`;
    this.caption.replaceChildren(caption);
    if (!nodes.size) this.element.replaceChildren(nothing("relations"));
    this.fit(this.boxes.get(centre));
  }

  /** The field grows with the graph, and the boxes that are there spread out with it. */
  place() {
    const growth = Math.sqrt(Math.max(1, this.subgraph.nodes.size / this.capacity));
    for (const box of this.boxes.values()) box.home = between({ x: 0, y: 0 }, box, growth / this.growth);
    this.growth = growth;
    for (const entity of this.subgraph.nodes)
      if (!this.boxes.has(entity))
        this.boxes.set(entity, boxOf(entity, this.subgraph.hiddenLinksOf(entity).length));
    const lines = this.edges
      .filter(({ isMain }) => isMain)
      .map((edge) => {
        const [from, to] = edge.ends.map((entity) => this.boxes.get(entity));
        return { from, to, room: widthOf(labelOf(edge), LABEL_FONT) };
      });
    arrange([...this.boxes.values()], lines, {
      x: 0,
      y: 0,
      w: this.size.w * growth,
      h: this.size.h * growth,
    });
  }

  fit(centre) {
    if (this.boxes.size) this.viewport.fit(around([...this.boxes.values()]), centre);
  }

  /** Bring what is picked into the graph, and for an entity let the rest fade. */
  highlight({ entities, facts }) {
    if (!this.subgraph) this.begin();
    for (const entity of entities) if (!this.boxes.has(entity)) this.expand(entity);
    const near = new Set(entities);
    for (const { ends, isMain, line, label } of this.edges) {
      const isPicked = ends[facts.length ? "every" : "some"]((entity) => entities.includes(entity));
      if (isPicked) for (const entity of ends) near.add(entity);
      for (const shape of [line, label]) {
        shape.classList.toggle("near", isPicked);
        shape.classList.toggle("minor", !isMain);
      }
    }
    for (const [entity, shape] of this.shapes) {
      shape.classList.toggle("near", near.has(entity));
      shape.classList.toggle("picked", entities.includes(entity));
    }
    this.canvas.classList.toggle("focused", !facts.length && this.boxes.has(entities[0]));
  }
}
