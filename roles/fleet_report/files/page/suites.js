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
    for (const spot of line.spots) chart.dot(spot, { r: 2.6, fill: colour(index) }, spot[2]);
  });
  return chart.figure;
}

// `models` is one suite's entry for each model. They share each chart, and so its scale.
const ofModel = (models, suite, name) => (models.length > 1 ? `${name}, ${suite.model}` : name);
const pointsOf = (suite) => suite.curves.flatMap((curve) => curve.points);

function curveChart(models, metric) {
  const [{ x, direction }] = models;
  const [[title, format], [across, xAxis]] = [metricOf(metric), AXES[x]];
  const spot = (point) => [point.writers_bytes_per_s ?? point.x, point[metric], `${point.point} (${point.completion}): ${format(point[metric])}`];
  const lines = models.flatMap((suite) =>
    suite.curves.map(({ name, points }) => ({ name: ofModel(models, suite, name), spots: points.filter((point) => point[metric]).map(spot) })),
  );
  return lineChart(`${direction === "all" ? "" : `${direction}: `}${title} by ${across}`, lines, xAxis, format, metric.endsWith("_ns"));
}

function barChart(models, metric) {
  const [title, format] = metricOf(metric);
  const items = models.flatMap((suite, index) =>
    pointsOf(suite).map((point) => ({ point: point.point, name: ofModel(models, suite, point.point), value: point[metric], index })),
  );
  const byPoint = groupBy(items.filter((item) => item.value !== null), (item) => item.point);
  return byPoint.size > 0 && bars(title, [...byPoint.values()].flat(), format);
}

const numbered = (values) => values.map((value, index) => [index + 1, value]);
const counting = (xs) => linearAxis([...xs, 5], String, 1);

// A load that some drive did not reach has no figure, because that figure would be of a lighter load.
function surfaceCharts(models, metric) {
  const [title, format] = metricOf(metric);
  const logs = models.flatMap(pointsOf).filter((point) => point.reached && point[metric]).map((point) => Math.log(point[metric]));
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  const cell = (point) => {
    if (!point?.reached || !point[metric]) return html("td", { class: "quiet" }, point ? "–" : "");
    const style = tint("worse", (0.9 * (Math.log(point[metric]) - low)) / Math.max(high - low, 1));
    return html("td", { style, title: point.point }, html(point.holds ? "b" : "span", {}, format(point[metric])));
  };
  return models.map((suite) => {
    const xs = [...new Set(pointsOf(suite).map((point) => point.x))].sort((one, other) => one - other);
    const columns = [
      { name: "Writes", cell: (curve) => `${bytes(curve.points[0].asked_bytes_per_s)}/s` },
      ...xs.map((x) => ({ name: rate(x), isNumber: true, cell: (curve) => cell(curve.points.find((point) => point.x === x)) })),
    ];
    const key = `${ofModel(models, suite, `${title} of reads`)}, by reads a second (across) and writes (down). Bold figures meet the limit. – means that the load was not reached.`;
    return html("figure", { class: "surface" }, table(columns, suite.curves), html("figcaption", { class: "legend" }, key));
  });
}

function suiteCharts(models) {
  const [{ x, y }] = models;
  if (x === "load") return y.map((metric) => surfaceCharts(models, metric));
  if (x !== "burst") return y.map((metric) => (x in AXES ? curveChart : barChart)(models, metric));
  const lines = models.flatMap((suite) =>
    pointsOf(suite).filter((point) => point.bursts_ns).map((point) => ({ name: ofModel(models, suite, point.point), spots: numbered(point.bursts_ns) })),
  );
  return lineChart("Time for each burst", lines, counting, time);
}

function suiteCard(models) {
  const about = (suite, text) => (models.length > 1 ? `${suite.model}, ${text}` : text);
  return html(
    "div",
    { class: "card" },
    html("h3", {}, `${models[0].name} `, html("small", {}, [...new Set(models.map((suite) => suite.model))].join(", "))),
    models.map((suite) => suite.answers.map((answer) => html("p", {}, typeset(about(suite, answer.text))))),
    html("div", { class: "pair" }, suiteCharts(models)),
    models.map((suite) => suite.unsupported.map(({ points, reason }) => quiet(about(suite, `Unsupported, because ${reason}: ${points.join(", ")}`)))),
  );
}

const suiteCards = () => [...groupBy(data.suites, ({ name, x, y, direction }) => [name, x, y, direction].join()).values()].map(suiteCard);

function roundsChart() {
  const driveWrites = (xs) => linearAxis(xs, (value) => String(Number(value.toPrecision(6))), 1);
  const lines = data.rounds.map(({ subject, reached, spots }) => ({ name: [subjectLink(subjects[subject]), !reached && " (not reached)"], spots }));
  return html("div", { class: "pair" }, lineChart("IOPS by random drive writes, of the drives that took longest", lines, driveWrites, rate));
}
