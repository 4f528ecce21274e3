"use strict";
// Names come from hosts and files, so they only ever become text nodes.
const data = JSON.parse(document.getElementById("data").textContent);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const figures = (value) => String(Number(value.toPrecision(3)));
const scaled = (value, units) => {
  const [size, unit] = units.find(([size]) => value >= size) ?? units.at(-1);
  return figures(value / size) + unit;
};
const time = (ns) => scaled(ns, [[1e9, " s"], [1e6, " ms"], [1e3, " µs"], [1, " ns"]]);
const rate = (iops) => scaled(iops, [[1e6, "M"], [1e3, "k"], [1, ""]]);

function table(attributes, header, rows) {
  const head = html("tr", {}, header.map((name) => html("th", {}, name)));
  const cell = (content) => (content instanceof HTMLTableCellElement ? content : html("td", {}, content));
  return html("div", { class: "wide" }, html("table", attributes, head, rows.map((row) => html("tr", {}, row.map(cell)))));
}

// The first few of many items, with a search box and a way to see more. Returns a function that draws it again.
function browser(section, { noun, first, items, text, draw, extra = [] }) {
  const search = html("input", { type: "search", placeholder: `Find ${noun}`, "aria-label": `Find ${noun}` });
  const more = html("button", { type: "button" }, "Show more");
  const count = html("span", { class: "quiet" });
  const body = html("div");
  let shown = first;
  const update = () => {
    const all = items();
    const found = all.filter((item) => text(item).toLowerCase().includes(search.value.trim().toLowerCase()));
    body.replaceChildren(html("div", {}, draw(found.slice(0, shown))));
    count.textContent = all.length > first ? `${Math.min(shown, found.length)} of ${all.length} ${noun}` : "";
    more.hidden = found.length <= shown;
    search.hidden = all.length <= first;
  };
  search.oninput = update;
  more.onclick = () => {
    shown *= 4;
    update();
  };
  section.append(html("div", { class: "controls" }, search, extra), body, html("div", { class: "controls" }, count, more));
  update();
  return update;
}

addEventListener("beforeprint", () => document.querySelectorAll("header details").forEach((each) => (each.open = true)));
