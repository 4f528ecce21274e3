// A list that shows its first items, and can be filtered, sorted, seen in full, copied and saved. It prints in full.
let printing = false;
function setPrinting(value) {
  if (printing === value) return;
  printing = value;
  for (const element of document.querySelectorAll(".list")) if (!element.closest("[hidden]")) element.redraw();
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));

function button(text, action) {
  const element = html("button", { type: "button" }, text);
  element.onclick = () => action(element);
  return element;
}

// `items` is an array, or a function that returns one. Beyond what table() needs, a column may have text(item) for
// the filter and the CSV, and order(item), a number to sort by. The element that is returned has redraw().
function list({
  noun,
  items,
  columns = [],
  exported = columns, // The columns of the CSV. Without any, the list cannot be copied or saved.
  draw, // Draws the items that are shown, in place of a table.
  words = (item) => exported.map((column) => columnText(column, item)).join(" "), // What the filter searches.
  first = 50,
  printsAll = true,
  isMain = false, // Whether a count that links to this view is the length of this list.
  isBare = false, // Whether it has no controls while all of it is shown at first.
  extra = [],
}) {
  let shown = first;
  let sorted = null;
  const all = () => (typeof items === "function" ? items() : items);
  const filter = html("input", { type: "search", placeholder: `Filter ${noun}`, "aria-label": `Filter ${noun}` });
  const found = () => {
    const wanted = filter.value.trim().toLowerCase();
    const own = wanted ? all().filter((item) => words(item).toLowerCase().includes(wanted)) : [...all()];
    return sorted ? own.sort((one, other) => sorted.order(other) - sorted.order(one)) : own;
  };
  const show = (count) => {
    shown = count;
    redraw();
  };
  const sortable = (column) => {
    const sort = () => {
      sorted = sorted === column ? null : column;
      redraw();
    };
    return column.order && !printing ? { ...column, heading: button(column.name + (sorted === column ? " ▾" : ""), sort) } : column;
  };
  const more = [button("Show more", () => show(shown * 4)), button("Show all", () => show(Infinity))];
  const exports = exported.length > 0 && [
    button("Copy", (element) => (element.textContent = copyRows(exported, found()) ? "Copied" : "The browser refused to copy")),
    button("Save as CSV", () => saveCsv(noun, exported, found())),
  ];
  const [body, count, top] = [html("div", { class: "items" }), html("span", { class: "quiet count" }), html("div", { class: "controls" }, filter, extra)];
  const bottom = html("div", { class: "controls" }, count, more, exports);
  function redraw() {
    const [total, matches] = [all().length, found()];
    const visible = printing && printsAll ? matches : matches.slice(0, shown);
    body.replaceChildren(html("div", {}, draw ? draw(visible) : visible.length > 0 && table(columns.map(sortable), visible)));
    const among = filter.value.trim() ? `, found among ${whole(total)}` : "";
    count.textContent = total > first || among ? `${whole(visible.length)} of ${whole(matches.length)} ${noun}${among}` : "";
    for (const each of more) each.hidden = visible.length === matches.length;
    if (exports) exports[0].textContent = "Copy";
    filter.hidden = total <= first || (isBare && shown === first);
    top.hidden = filter.hidden && !extra.length;
    bottom.hidden = !total || (total <= first && (isBare || !exports));
  }
  filter.oninput = redraw;
  redraw();
  return Object.assign(html("div", { class: isMain ? "list main" : "list" }, top, body, bottom), { redraw });
}

// A Cell and a Listing of _render/listings.py.
function spans(cell) {
  if (typeof cell === "string") return typeset(cell);
  return cell.map(([text, href, style, count]) => {
    if (!href) return style ? html("span", { class: style }, typeset(text)) : typeset(text);
    return html("a", { href, class: style, ...(count === null ? {} : { "data-count": count }) }, text);
  });
}

function listing([noun, names, items, first, caption]) {
  const columns = names.map(([name, isNumber], index) => ({ name, isNumber, cell: (row) => spans(row[index]) }));
  const lines = (rows) => html("ul", {}, rows.map(([cell]) => html("li", {}, spans(cell))));
  const look = columns.length === 1 ? { draw: lines, isBare: true } : {};
  return [caption && html("h3", {}, caption), list({ noun, items, columns, first, ...look })];
}

// Replaces what listings.html.j2 wrote with the whole lists.
function completeListings(listings) {
  for (const element of document.querySelectorAll("[data-listings]")) {
    element.replaceChildren(html("div", {}, listings[element.dataset.listings].map(listing)));
  }
}
