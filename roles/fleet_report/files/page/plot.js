// Axes, lines, bands and dots.
const WIDTH = 560;
const MARGIN = { left: 58, right: 34, top: 22, bottom: 24 };
const DASHES = ["none", "7 3", "2 3", "9 3 2 3"]; // So that lines differ on paper too.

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

const stroke = (index) => ({
  fill: "none",
  stroke: `var(--line${index % 6})`,
  "stroke-width": index ? 1.7 : 2.4,
  "stroke-dasharray": DASHES[index % DASHES.length],
  "stroke-linejoin": "round",
});
const shade = (index) => ({ fill: `var(--line${index % 6})`, opacity: 0.2 });

function plot(title, x, y, height = 270) {
  const left = (value) => MARGIN.left + x.place(value) * (WIDTH - MARGIN.left - MARGIN.right);
  const top = (value) => height - MARGIN.bottom - y.place(value) * (height - MARGIN.top - MARGIN.bottom);
  const at = ([across, up]) => `${left(across).toFixed(1)} ${top(up).toFixed(1)}`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": title },
    svg("text", { x: MARGIN.left, y: 12 }, title),
    x.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left(tick), x2: left(tick), y1: MARGIN.top, y2: height - MARGIN.bottom }),
      svg("text", { x: left(tick), y: height - 8, "text-anchor": "middle" }, x.format(tick)),
    ]),
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: WIDTH - MARGIN.right, y1: top(tick), y2: top(tick) }),
      svg("text", { x: MARGIN.left - 6, y: top(tick) + 4, "text-anchor": "end" }, y.format(tick)),
    ]),
  );
  const legend = html("figcaption", { class: "legend" });
  const key = (name, sample) => name && legend.append(html("span", {}, svg("svg", { viewBox: "0 0 24 10" }, sample), name));
  return {
    figure: html("figure", {}, picture, legend),
    line(points, index, name) {
      // A second without a value is a gap.
      const moves = points.map((point, n) => (point[1] === null ? "" : (points[n - 1]?.[1] == null ? "M" : "L") + at(point)));
      picture.append(svg("path", { d: moves.join(""), ...stroke(index) }));
      key(name, svg("path", { d: "M0 5H24", ...stroke(index) }));
    },
    band(points, index, name) {
      const edge = [...points.map(([n, low]) => [n, low]), ...points.map(([n, , high]) => [n, high]).reverse()];
      picture.append(svg("path", { d: `M${edge.map(at).join("L")}Z`, ...shade(index) }));
      key(name, svg("rect", { width: 24, height: 10, ...shade(index) }));
    },
    dot([across, up], attributes, tip) {
      picture.append(svg("circle", { cx: left(across), cy: top(up), ...attributes }, tip && svg("title", {}, tip)));
    },
  };
}
