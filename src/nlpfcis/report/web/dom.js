// Making elements. Strings become text nodes, so nothing from a corpus is ever parsed as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/** A copy, with the largest key first. Each key is worked out once. */
function descending(items, key) {
  const keys = items.map(key);
  return [...keys.keys()].sort((one, other) => keys[other] - keys[one]).map((index) => items[index]);
}

/** A property is an attribute, a listener ("onclick") or a CSS variable ("--colour"). */
function build(element, classes, properties, children) {
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** `html("p.note", {}, "text")` */
function html(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, properties, children);
}

function svg(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, properties, children);
}

/** The properties that make a button of an element that cannot be a `button`. */
function pressable(action) {
  const onclick = (event) => {
    event.stopPropagation();
    event.preventDefault();
    action();
  };
  const onkeydown = (event) => ["Enter", " "].includes(event.key) && onclick(event);
  return { role: "button", tabindex: 0, onclick, onkeydown };
}

/** A list that shows `first` items, and more on request, so that its length costs nothing. */
function paged(items, render, { first = 20, step = 50 } = {}) {
  const list = html("ul");
  const more = html("button.plain.more", { onclick: () => extend(step).querySelector("button")?.focus() });
  function extend(count) {
    const shown = list.children.length;
    const rows = items.slice(shown, shown + count).map((item) => html("li", {}, render(item)));
    list.append(...rows);
    more.hidden = list.children.length === items.length;
    more.textContent = `${number(items.length - list.children.length)} more`;
    return rows[0];
  }
  extend(first);
  return html("div.paged", {}, list, more);
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (groups.has(name)) groups.get(name).push(item);
    else groups.set(name, [item]);
  }
  return groups;
}
