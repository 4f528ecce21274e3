// A card for each row: its tail, its figures, and its series.
const ninesName = (nines) => (nines < 1 ? "p50" : `p${(100 - 100 / 10 ** nines).toFixed(Math.max(nines - 2, 0))}`);

function tailChart({ fleet, spread, spreadName, drives }, driveCount) {
  const curves = [{ name: driveCount > 1 ? "fleet" : "the drive", curve: fleet }, ...drives].filter((each) => each.curve.length);
  if (!curves.length) return html("p", { class: "quiet" }, "The source gives no percentiles.");
  const points = [...curves.flatMap((each) => each.curve), ...spread];
  const last = Math.max(2, ...points.map(([nines]) => nines));
  const x = {
    place: (nines) => (nines - 0.301) / (last - 0.301),
    ticks: [0.301, 1, 2, 3, 4, 5, 6, 7].filter((nines) => nines <= last),
    format: ninesName,
  };
  const chart = plot("Latency by percentile", x, logAxis(points.flatMap((point) => point.slice(1)), time));
  if (spread.length) chart.band(spread, 0, spreadName);
  curves.forEach(({ name, curve }, index) => {
    const bounded = curve.some(([, low, high]) => low !== high);
    if (bounded) chart.line(curve.map(([nines, , high]) => [nines, high]), index);
    chart.line(curve, index, bounded ? `${name}: lower and upper bound` : name);
  });
  return chart.figure;
}

function seriesCharts({ step, lines }) {
  const seconds = linearAxis([lines[0].iops.length * step], (value) => `${figures(value)} s`, 1);
  const each = step > 1 ? `every ${step} s` : "each second";
  return [["iops", `IOPS a drive, ${each}`, rate], ["mean_ns", `Mean latency, ${each}`, time]].map(([kind, title, format]) => {
    const chart = plot(title, seconds, linearAxis(lines.flatMap((line) => line[kind]), format), 150);
    lines.forEach((line, index) =>
      chart.line(line[kind].map((value, n) => [(n + 1) * step, value]), index, line.name),
    );
    return chart.figure;
  });
}

function tailShares(row) {
  const percent = (share) => `${figures(100 * share)}%`;
  const cells = row.tailShares.slice(0, 3).map((each) => [`${each.host} ${each.drive}`, percent(each.tail_share), percent(each.io_share)]);
  return row.drives > 1 && cells.length > 0 && [html("p"), table({}, ["Drives in the tail", "of I/Os beyond p99.9", "of all I/Os"], cells)];
}

const breakable = (text) => text.split(/(?<=\d\.\.)/).map((part) => [part, html("wbr")]);

function card(row) {
  return html(
    "div",
    { class: "card" },
    html("h3", {}, `${row.title} `, html("small", {}, `${row.mode}, ${row.heading}`)),
    html(
      "div",
      { class: "pair" },
      tailChart(row.tail, row.drives),
      html("div", {}, table({}, ["Latency in µs", "IOPS a drive", ...data.columns], row.table.map((line) => line.map(breakable))), tailShares(row), row.variation && html("p", { class: "quiet" }, row.variation)),
      row.series && seriesCharts(row.series),
    ),
  );
}

if (data.rows.length) {
  browser(document.getElementById("points"), {
    noun: "points",
    first: 8,
    items: () => data.rows,
    text: (row) => `${row.title} ${row.mode} ${row.heading}`,
    draw: (rows) => rows.map(card),
  });
}
