// A card for each suite, and the rounds on the way to a steady state.
const bytes = (value) => scaled(value, [[1e9, " GB"], [1e6, " MB"], [1e3, " kB"], [1, " B"]]);
const METRICS = {
  iops: ["IOPS", rate],
  bytes_per_s: ["Throughput", (value) => `${bytes(value)}/s`],
  cpu_percent: ["CPU use of a job", (value) => `${value.toFixed()}%`],
  mean_ns: ["Mean latency", time],
};
const metricOf = (name) => METRICS[name] ?? [name.replace("_ns", ""), time];

function powersOfTwo(values, format) {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(Math.log2);
  const stride = Math.ceil((high - low + 1) / 12);
  const powers = Array.from({ length: 41 }, (_, power) => power).filter((power) => power >= low && power <= high);
  const ticks = powers.filter((_, index) => index % stride === 0).map((power) => 2 ** power);
  return { place: (value) => (Math.log2(value) - low) / (high - low || 1), ticks, format };
}

const AXES = {
  depth: ["total depth", (xs) => (Math.max(...xs) > 24 ? powersOfTwo(xs, String) : linearAxis(xs, String, 1))],
  bs: ["block size", (xs) => powersOfTwo(xs, (size) => scaled(size, [[2 ** 20, "M"], [1024, "k"], [1, ""]]))],
  rwmixread: ["share of reads", () => linearAxis([100], (share) => `${share}%`, 1)],
  writers: ["rate of the writers", (xs) => linearAxis(xs, METRICS.bytes_per_s[1], 1)],
};

// Each line has a name, and spots of x, y and perhaps a tip.
function lineChart(title, lines, xAxis, format, logarithmic) {
  const spots = lines.flatMap((line) => line.spots);
  if (!spots.length) return null;
  const yAxis = (logarithmic ? logAxis : linearAxis)(spots.map((spot) => spot[1]), format);
  const chart = plot(title, xAxis(spots.map((spot) => spot[0])), yAxis);
  lines.forEach((line, index) => {
    chart.line(line.spots, index, line.name);
    for (const spot of line.spots) chart.dot(spot, { r: 2.6, fill: `var(--line${index % 6})` }, spot[2]);
  });
  return chart.figure;
}

function curveChart(suite, metric) {
  const [[title, format], [across, xAxis]] = [metricOf(metric), AXES[suite.x]];
  const spot = (point) => [point.writers_bytes_per_s ?? point.x, point[metric], `${point.point} (${point.completion}): ${format(point[metric])}`];
  const lines = suite.curves.map(({ name, points }) => ({ name, spots: points.filter((point) => point[metric]).map(spot) }));
  return lineChart(`${suite.direction === "all" ? "" : `${suite.direction}: `}${title} by ${across}`, lines, xAxis, format, metric.endsWith("_ns"));
}

function barChart(suite, metric) {
  const [title, format] = metricOf(metric);
  const points = suite.curves.flatMap((curve) => curve.points).filter((point) => point[metric] !== null);
  const most = Math.max(...points.map((point) => point[metric])) || 1;
  const bar = (point) => html("div", { style: `width: ${((100 * point[metric]) / most).toFixed(1)}%` });
  return html("figure", {}, table({ class: "bars" }, [title, "", ""], points.map((point) => [point.point, bar(point), format(point[metric])])));
}

const numbered = (values) => values.map((value, index) => [index + 1, value]);
const counting = (xs) => linearAxis([...xs, 5], String, 1);

// A load that some drive did not reach has no figure, because that figure would be of a lighter load.
function surfaceChart(suite, metric) {
  const [title, format] = metricOf(metric);
  const points = suite.curves.flatMap((curve) => curve.points);
  const xs = [...new Set(points.map((point) => point.x))].sort((one, other) => one - other);
  const logs = points.filter((point) => point.reached && point[metric]).map((point) => Math.log(point[metric]));
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  const cell = (point) => {
    if (!point?.reached || !point[metric]) return html("td", { class: "quiet" }, point ? "–" : "");
    const strength = (90 * (Math.log(point[metric]) - low)) / Math.max(high - low, 1);
    const style = `background: color-mix(in srgb, var(--worse) ${strength.toFixed()}%, var(--panel))`;
    return html("td", { style, title: point.point }, html(point.holds ? "b" : "span", {}, format(point[metric])));
  };
  const rows = suite.curves.map((curve) => [
    `${bytes(curve.points[0].asked_bytes_per_s)}/s`,
    ...xs.map((x) => cell(curve.points.find((point) => point.x === x))),
  ]);
  const key = `${title} of reads, by reads a second (across) and writes (down). Bold holds the limit; – was not reached.`;
  return html("figure", {}, table({ class: "heat" }, ["Writes", ...xs.map(rate)], rows), html("figcaption", { class: "legend" }, key));
}

function suiteCharts(suite) {
  if (suite.x === "load") return suite.y.map((metric) => surfaceChart(suite, metric));
  if (suite.x !== "burst") return suite.y.map((metric) => (suite.x in AXES ? curveChart : barChart)(suite, metric));
  const points = suite.curves.flatMap((curve) => curve.points).filter((point) => point.bursts_ns);
  return [lineChart("Time for each burst", points.map((point) => ({ name: point.point, spots: numbered(point.bursts_ns) })), counting, time), html("div")];
}

for (const suite of data.suites) {
  const unsupported = suite.unsupported.map(({ points, reason }) => `Unsupported, because ${reason}: ${points.join(", ")}`);
  document.getElementById("suites").append(
    html(
      "div",
      { class: "card" },
      html("h3", {}, `${suite.name} `, html("small", {}, suite.model)),
      suite.answers.map((answer) => html("p", {}, answer.text.replace(/(\d) us\b/g, "$1 µs"))),
      html("div", { class: "pair" }, suiteCharts(suite)),
      unsupported.map((text) => html("p", { class: "quiet" }, text)),
    ),
  );
}

if (data.rounds.length) {
  const driveWrites = (xs) => linearAxis(xs, (value) => String(Number(value.toPrecision(6))), 1);
  const title = "IOPS by random drive writes, of the drives that took longest";
  document.getElementById("state").append(html("div", { class: "pair" }, lineChart(title, data.rounds, driveWrites, rate), html("div")));
}
