// A card for each point, in which the models share each chart, and the view of one row with all its drives.
const MOST_MODELS_IN_A_CARD = 6;
const FLEET = "fleet";
const ninesName = (nines) => (nines < 1 ? "p50" : `p${(100 - 100 / 10 ** nines).toFixed(Math.max(nines - 2, 0))}`);
const rowsOfPoint = (row) => data.rows.filter((other) => other.title === row.title);
const rowView = (row) => ({ point: data.rows.indexOf(row) });
const rowName = (row) => `${row.heading}, ${row.mode}`;
const driveName = ({ subject, why }) => [subjectLink(subjects[subject]), ` (${why})`];

// A curve has a name, the number of its colour, and points of nines and two bounds. `rows` set the scale.
function tailChart(rows, curves, bands) {
  if (!curves.some((each) => each.curve.length)) return quiet("The source gives no percentiles.");
  const points = rows.flatMap(({ tail }) => [...tail.fleet, ...tail.spread, ...tail.drives.flatMap((each) => each.curve)]);
  const last = points.reduce((most, [nines]) => Math.max(most, nines), 2);
  const x = {
    place: (nines) => (nines - 0.301) / (last - 0.301),
    ticks: [0.301, 1, 2, 3, 4, 5, 6, 7].filter((nines) => nines <= last),
    format: ninesName,
  };
  const chart = plot("Latency by percentile", x, logAxis([...new Set(points.flatMap((point) => point.slice(1)))], time));
  for (const { spread, index, name } of bands) if (spread.length) chart.band(spread, index, name);
  for (const { name, index, curve } of curves.filter((each) => each.curve.length)) {
    const bounded = curve.some(([, low, high]) => low !== high);
    if (bounded) chart.line(curve.map(([nines, , high]) => [nines, high]), index);
    chart.line(curve, index, [name, bounded && ": lower and upper bound"]);
  }
  return chart.figure;
}

// A line has a name, the number of its colour, its step in seconds, and its iops and mean_ns.
function seriesCharts(lines) {
  if (!lines.length) return null;
  const seconds = linearAxis(lines.map((line) => line.iops.length * line.step), (value) => `${figures(value)} s`, 1);
  const step = Math.max(...lines.map((line) => line.step));
  const each = step > 1 ? `every ${step} s` : "each second";
  return [["iops", `IOPS a drive, ${each}`, rate], ["mean_ns", `Mean latency, ${each}`, time]].map(([kind, title, format]) => {
    const chart = plot(title, seconds, linearAxis(lines.flatMap((line) => line[kind]), format), 88);
    for (const line of lines) chart.line(line[kind].map((value, n) => [(n + 1) * line.step, value]), line.index, kind !== "iops" && line.name());
    return chart.figure;
  });
}

// A line is its name, and then a cell for each metric.
const lineColumns = (first) =>
  [first, "IOPS a drive", ...data.metrics.slice(1).map((metric) => metric.name)].map((name, index) => ({
    name,
    isNumber: index > 0,
    cell: (line) => line[index],
  }));

// Each figure of these lines may be another drive's. The worst one links to its drive.
function columnLines(row) {
  const worst = (metric, at) => {
    const subject = subjects[row.subjects[at]];
    return html("a", { href: address(viewOf(subject)), title: nameOf(subject) }, breakable(figureText(row.now, metric, at)));
  };
  return [
    ["Median of each column", ...data.metrics.map((_, metric) => medianText(row, metric))],
    ["Worst of each column", ...data.metrics.map((_, metric) => worst(metric, worstPlace(row, metric)))],
  ];
}

function tailShares(row) {
  const share = (name, index) => ({ name, isNumber: true, cell: (each) => `${figures(100 * each[index])}%` });
  const drive = { name: "Drives in the tail", cell: ([number]) => subjectLink(subjects[number]) };
  const columns = [drive, share("of I/Os beyond p99.9", 1), share("of all I/Os", 2)];
  return row.subjects.length > 1 && row.tailShares.length > 0 && html("div", { class: "pair" }, table(columns, row.tailShares.slice(0, 3), ""));
}

function groupList(row) {
  const items = row.groups.map(([by, value, count, cells]) => [[`${by} ${value}: `, countLink({ ...rowView(row), by, value }, count, counted(count, "drive"))], ...cells]);
  const columns = lineColumns("Each group's I/Os together").map((column, index) => (index ? column : { ...column, cell: ([[name, count]]) => [name, count.cloneNode(true)] }));
  return items.length > 0 && list({ noun: "groups", items, columns, first: 6, isBare: true });
}

const drivesLink = (row) => countLink(rowView(row), row.subjects.length, counted(row.subjects.length, "drive"));

function rowCard(row) {
  const colourOf = palette(FLEET); // A drive has one colour in all the charts of the card.
  const [{ tail, series }, many] = [row, row.subjects.length > 1];
  const curves = [
    { name: many ? "all drives together" : "the drive", index: 0, curve: tail.fleet },
    ...tail.drives.map((each) => ({ name: driveName(each), index: colourOf(each.subject), curve: each.curve })),
  ];
  const lines = series && [
    { name: () => (many ? "mean of the drives" : "the drive"), index: 0, ...series.fleet },
    ...series.drives.map((each) => ({ name: () => driveName(each), index: colourOf(each.subject), ...each })),
  ];
  return html(
    "div",
    { class: "card" },
    html("h3", {}, `${row.title} `, html("small", {}, `${rowName(row)}, `, drivesLink(row))),
    html(
      "div",
      { class: "pair" },
      tailChart(rowsOfPoint(row), curves, [{ spread: tail.spread, index: 0, name: tail.spreadName }]),
      html("div", {}, seriesCharts((lines || []).map((line) => ({ ...line, step: series.step })))),
    ),
    table(lineColumns("Latency in µs"), [...row.table.map((line) => line.map(spans)), ...(many ? columnLines(row) : [])]),
    groupList(row),
    tailShares(row),
    row.variation && quiet(row.variation),
  );
}

function modelsCard(rows, colourOf) {
  const all = rowsOfPoint(rows[0]);
  const iops = (row) => median(row.now.values[0]);
  const own = rows.map((row) => ({ row, index: colourOf(row), name: rowName(row) }));
  const lines = own.filter(({ row }) => row.series).map(({ row, index, name }) => ({ name: () => name, index, step: row.series.step, ...row.series.fleet }));
  const figuresOf = (row) => [
    html("h3", {}, html("small", {}, `${rowName(row)}, `, drivesLink(row))),
    table(lineColumns("Latency in µs"), [row.table[0].map(spans), ...(row.subjects.length > 1 ? columnLines(row) : [])]),
    row.variation && quiet(row.variation),
  ];
  return html(
    "div",
    { class: "card" },
    html("h3", {}, rows[0].title),
    html(
      "div",
      { class: "pair" },
      tailChart(all, own.map((each) => ({ ...each, curve: each.row.tail.fleet })), own.map(({ row, index }) => ({ spread: row.tail.spread, index, name: row.tail.spreadName }))),
      html("div", {}, bars("IOPS of the median drive", own.map((each) => ({ ...each, value: iops(each.row) })), whole, Math.max(...all.map(iops))), seriesCharts(lines)),
    ),
    rows.map(figuresOf),
  );
}

function pointCards() {
  // A model keeps its colour from card to card. Its second row of one point, in another mode, gets another.
  const colours = palette();
  const colourOf = (row) => colours(`${rowsOfPoint(row).filter((other) => other.heading === row.heading).indexOf(row)} ${row.heading}`);
  return list({
    noun: "points",
    first: 6,
    items: [...groupBy(data.rows, (row) => row.title).values()].flatMap((rows) => chunks(rows, MOST_MODELS_IN_A_CARD)),
    words: (rows) => rows.map((row) => `${row.title} ${rowName(row)}`).join(" "),
    draw: (shown) => shown.map((rows) => (rows.length > 1 ? modelsCard(rows, colourOf) : rowCard(rows[0]))),
  });
}

function pointView({ point, by, value }) {
  const row = data.rows[Number(point)];
  if (!row) return null;
  const subjectAt = (at) => subjects[row.subjects[at]];
  const inGroup = (at) => Object.entries(subjectAt(at).groups).some((pair) => printable(pair[0]) === by && printable(pair[1]) === value);
  const p99 = metricNumber("p99");
  const items = placesIn(row).filter((at) => by === undefined || inGroup(at));
  items.sort((one, other) => badnessAt(row, p99, other) - badnessAt(row, p99, one));
  const columns = [
    ...nameColumns(subjectAt),
    { name: "Drive's verdict", cell: (at) => tag(verdictOf(subjectAt(at))) },
    ...data.metrics.map((_, metric) => ({
      name: metricHeading(metric),
      isNumber: true,
      cell: (at) => figureCell(row, metric, at),
      text: (at) => figureText(row.now, metric, at),
      order: (at) => badnessAt(row, metric, at),
    })),
  ];
  return [
    heading(row.title, quiet(rowName(row), by !== undefined && `, ${by} ${value}`, `: ${counted(items.length, "drive")}, with the worst p99 first.`)),
    list({ noun: "drives", items, columns, first: 20, isMain: true }),
    figuresKey(),
    rowCard(row),
  ];
}
