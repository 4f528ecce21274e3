// Axes, lines, bands and dots. Only the lines stretch with the page, so the text keeps its size on a phone.
const COLOURS = 8;
const DASHES = ["none", "7 3", "2 3", "9 3 2 3"]; // So that lines differ on paper too.
const WIDTHS = { roomy: 385, narrow: 230 }; // The least width of the plot's area in pixels, on each side of page.css's limit.

function logAxis(values, format) {
  const known = values.filter((value) => value > 0);
  const low = Math.min(...known) / 1.25;
  const high = Math.max(...known) * 1.25;
  const decades = Math.log10(high / low);
  const steps = decades > 3 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power < high; power++) {
    ticks.push(...steps.map((step) => step * 10 ** power).filter((tick) => tick >= low && tick <= high));
  }
  return { place: (value) => Math.log(Math.max(value, low) / low) / Math.log(high / low), ticks, format };
}

function linearAxis(values, format, headroom = 1.08) {
  const high = Math.max(...values.filter(Boolean), 1) * headroom;
  const power = 10 ** Math.floor(Math.log10(high / 4));
  const step = power * [1, 2, 5, 10].find((each) => high / (each * power) <= 6);
  const ticks = Array.from({ length: Math.floor(high / step) + 1 }, (_, index) => index * step);
  return { place: (value) => value / high, ticks, format };
}

const colour = (index) => `var(--line${index % COLOURS})`;
const stroke = (index) => ({
  fill: "none",
  stroke: colour(index),
  "stroke-width": index ? 1.7 : 2.4,
  "stroke-dasharray": DASHES[(index + Math.floor(index / COLOURS)) % DASHES.length],
  "stroke-linejoin": "round",
});
const shade = (index) => ({ fill: colour(index), opacity: 0.2 });

// Returns a function that gives each key the number of a colour, and always the same one.
function palette(...firstKeys) {
  const keys = [...firstKeys];
  return (key) => (keys.includes(key) ? keys.indexOf(key) : keys.push(key) - 1);
}

// The ticks whose labels do not touch each other at this width.
function apart(axis, ticks, width) {
  let end = -Infinity;
  return ticks.filter((tick) => {
    const [middle, half] = [axis.place(tick) * width, 3.7 * axis.format(tick).length + 2];
    const fits = middle - half >= end;
    if (fits) end = middle + half;
    return fits;
  });
}

// An axis has place(value) from 0 to 1, ticks, and format(tick). A line's name may be text or elements.
function plot(title, x, y, height = 230) {
  const left = (value) => (100 * x.place(value)).toFixed(2);
  const top = (value) => (height * (1 - y.place(value))).toFixed(1);
  const at = ([across, up]) => `${left(across)} ${top(up)}`;
  const roomy = apart(x, x.ticks, WIDTHS.roomy);
  const always = apart(x, roomy, WIDTHS.narrow);
  const lines = svg("svg", { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none" });
  const picture = svg(
    "svg",
    { height, role: "img", "aria-label": title },
    x.ticks.map((tick) => svg("line", { class: "grid", x1: `${left(tick)}%`, x2: `${left(tick)}%`, y2: height })),
    roomy.map((tick) =>
      svg("text", { class: always.includes(tick) ? "" : "roomy", x: `${left(tick)}%`, y: height + 16, "text-anchor": "middle" }, x.format(tick)),
    ),
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x2: "100%", y1: top(tick), y2: top(tick) }),
      svg("text", { x: -6, y: top(tick), dy: 4, "text-anchor": "end" }, y.format(tick)),
    ]),
    lines,
  );
  const legend = html("figcaption", { class: "legend" });
  const key = (name, sample) => name && legend.append(html("span", {}, svg("svg", { viewBox: "0 0 24 10" }, sample), name));
  return {
    figure: html("figure", { class: "plot" }, html("div", {}, title), html("div", { class: "frame" }, picture), legend),
    line(points, index, name, look = {}) {
      // A point without a value is a gap.
      const moves = points.map((point, n) => (point[1] === null ? "" : (points[n - 1]?.[1] == null ? "M" : "L") + at(point)));
      lines.append(svg("path", { d: moves.join(""), ...stroke(index), ...look }));
      key(name, svg("path", { d: "M0 5H24", ...stroke(index), ...look }));
    },
    mark(across, tone, name) {
      const look = { stroke: tone, "stroke-width": 1.5, "stroke-dasharray": "3 2" };
      lines.append(svg("path", { class: "mark", d: `M${left(across)} 0V${height}`, ...look }));
      key(name, svg("path", { d: "M12 0V10", ...look }));
    },
    band(points, index, name) {
      const edge = [...points.map(([n, low]) => [n, low]), ...points.map(([n, , high]) => [n, high]).reverse()];
      lines.append(svg("path", { d: `M${edge.map(at).join("L")}Z`, ...shade(index) }));
      key(name, svg("rect", { width: 24, height: 10, ...shade(index) }));
    },
    dot([across, up], attributes, tip, href) {
      const circle = svg("circle", { cx: `${left(across)}%`, cy: top(up), ...attributes }, tip && svg("title", {}, tip));
      picture.append(href ? svg("a", { href }, circle) : circle);
    },
  };
}

// Each bar has a name, a value and the number of its colour. All are on one scale, which may be given by `most`.
function bars(title, items, format, most = Math.max(...items.map((item) => item.value))) {
  const style = (item) => `width: ${((100 * item.value) / (most || 1)).toFixed(1)}%; background: ${colour(item.index)}`;
  const columns = [
    { name: title, cell: (item) => item.name },
    { name: "", cell: (item) => html("div", { class: "bar", style: style(item) }) },
    { name: "", isNumber: true, cell: (item) => format(item.value) },
  ];
  return html("figure", {}, table(columns, items, "bars"));
}
