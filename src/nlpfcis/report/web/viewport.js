// Panning and zooming an SVG element, by pointer or by keyboard.
"use strict";

const PANNING_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMING_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

class Viewport {
  constructor(element) {
    Object.assign(this, { element, x: 0, y: 0, scale: 1, dragged: 0 });
    new ResizeObserver(() => this.apply()).observe(element);
    element.addEventListener("pointerdown", () => (this.dragged = 0));
    element.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      this.dragged += Math.hypot(movementX, movementY);
      this.pan(-movementX, -movementY);
    });
    // The end of a drag is not a click.
    element.addEventListener("click", (event) => this.dragged > 5 && event.stopPropagation(), {
      capture: true,
    });
    element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    element.addEventListener("keydown", (event) => this.press(event));
    element.addEventListener("focusin", ({ target }) => this.reveal(target));
  }

  wheel(event) {
    event.preventDefault();
    const [x, y] = this.fromCentre(event.clientX, event.clientY);
    this.pan(x, y);
    this.zoom(Math.exp(-event.deltaY / 600));
    this.pan(-x, -y);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PANNING_KEYS) this.pan(...PANNING_KEYS[event.key].map((step) => step * 60));
    else if (event.key in ZOOMING_KEYS) this.zoom(ZOOMING_KEYS[event.key]);
    else return;
    event.preventDefault();
  }

  fromCentre(x, y) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [x - left - width / 2, y - top - height / 2];
  }

  /** Bring an element that Tab has reached into sight. */
  reveal(target) {
    if (target === this.element || !target.matches(":focus-visible")) return;
    const { left, top, width, height } = target.getBoundingClientRect();
    const [x, y] = this.fromCentre(left + width / 2, top + height / 2);
    if (Math.abs(x) > this.element.clientWidth / 2 || Math.abs(y) > this.element.clientHeight / 2)
      this.pan(x, y);
  }

  pan(x, y) {
    this.x += x / this.scale;
    this.y += y / this.scale;
    this.apply();
  }

  zoom(factor) {
    this.scale = Math.max(0.2, Math.min(3, this.scale * factor));
    this.apply();
  }

  /** Show all of a box or, if it would then be too small to read, its part around `centre`. */
  fit(box, centre = null) {
    const { clientWidth, clientHeight } = this.element;
    const scale = Math.min(1.25, clientWidth / (2 * box.w + 40), clientHeight / (2 * box.h + 40));
    const isTooSmall = centre && scale < 0.7;
    const { x, y } = isTooSmall ? centre : box;
    Object.assign(this, { x, y, scale: isTooSmall ? 0.8 : scale });
    this.apply();
  }

  apply() {
    const [width, height] = [this.element.clientWidth / this.scale, this.element.clientHeight / this.scale];
    if (width)
      this.element.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
  }
}
