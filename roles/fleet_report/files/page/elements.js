"use strict";
// Elements, numbers and tables. Names come from hosts and files, so they only ever become text nodes.
const printable = (text) => text.replace(/\r\n|[\n\r]/g, " ").replace(/[\p{C}\u2028\u2029]/gu, "?");
const typeset = (text) => text.replace(/(\d) us\b/g, "$1\u00a0µs");

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const tag = (tone, text = tone) => html("span", { class: `tag ${tone}` }, text);
const quiet = (...children) => html("p", { class: "quiet" }, children);

const figures = (value) => String(Number(value.toPrecision(3)));
const scaled = (value, units) => {
  const [size, unit] = units.find(([size]) => value >= size) ?? units.at(-1);
  return figures(value / size) + unit;
};
const time = (ns) => scaled(ns, [[1e9, " s"], [1e6, " ms"], [1e3, " µs"], [1, " ns"]]);
const rate = (iops) => scaled(iops, [[1e6, "M"], [1e3, "k"], [1, ""]]);
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

// Two bounds may take two lines. Nothing else breaks a number.
const breakable = (text) => text.split("..").map((end, index) => (index ? ["..", html("wbr"), end] : end));

// A column has a name, cell(item) for its content or for a whole td, and perhaps isNumber and a heading element.
function table(columns, items, style = columns.length > 2 ? "stacks" : "") {
  const cell = (column, item) => {
    const content = column.cell(item);
    const isBounds = column.isNumber && typeof content === "string";
    const element = content instanceof HTMLTableCellElement ? content : html("td", {}, isBounds ? breakable(content) : content);
    element.dataset.label = column.name;
    if (column.isNumber) element.classList.add("number");
    else if (/[^\s-]{25}/.test(element.textContent)) element.classList.add("long");
    if (!element.textContent) element.classList.add("empty");
    return element;
  };
  const head = columns.map((column) => html("th", { class: column.isNumber ? "number" : "" }, column.heading ?? column.name));
  const body = items.map((item) => html("tr", {}, columns.map((column) => cell(column, item))));
  const element = html("table", { class: style }, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
  return html("div", { class: "wide" }, element);
}
