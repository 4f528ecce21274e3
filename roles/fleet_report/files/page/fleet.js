// The views across hosts: the heat map, latency against IOPS, and the settings.
const HEAT_METRICS = ["p99", "IOPS", "p50", "p99.99"];
const HEAT_WIDTHS = { name: 124, cell: 41, cellsOnPaper: 18 }; // As report.css has them.
const FAMILIES_IN_A_CHART = 6;
const MOST_DOTS = 1500; // In a chart.
const MOST_RINGS = 20; // In a row.

// For each host, and in each row, how many times worse its worst drive is than its peers. The worst hosts come first.
function hostRatios(metrics) {
  const hosts = new Map();
  data.rows.forEach((row, column) =>
    row.subjects.forEach((number, at) => {
      const subject = subjects[number];
      if (!hosts.has(subject.host)) hosts.set(subject.host, { subject, ratios: [], worst: 0 });
      const host = hosts.get(subject.host);
      for (const metric of metrics) host.ratios[column] = Math.max(host.ratios[column] ?? 0, timesWorse(row, metric, at) ?? 0);
      host.worst = Math.max(host.worst, host.ratios[column]);
    }),
  );
  return [...hosts.values()].sort((one, other) => other.worst - one.worst);
}

// The columns are split over as many tables as the width needs, so that each cell has room for its figure.
function heatMap() {
  const choice = html("select", { "aria-label": "Figure" }, [`worst of ${HEAT_METRICS.join(", ")}`, ...HEAT_METRICS].map((name) => html("option", {}, name)));
  const chosen = () => hostRatios((choice.selectedIndex ? [choice.value] : HEAT_METRICS).map(metricNumber));
  const text = (times) => (!times ? "" : times < 1000 ? times.toFixed(times < 9.995 ? 2 : times < 99.95 ? 1 : 0) : rate(Number(times.toPrecision(2))));
  const titles = groupBy(data.rows, (row) => row.title);
  const points = data.rows.flatMap((row, column) => {
    const name = titles.get(row.title).length > 1 ? `${row.title} (${rowName(row)})` : row.title;
    const cell = ({ ratios: { [column]: times } }) =>
      html("td", times ? { style: tint(times > 1 ? "worse" : "better", Math.abs(Math.log2(times)) / 1.5), title: name } : {}, text(times));
    return row.subjects.length > 1 ? [{ name, row, isNumber: true, cell, text: (host) => text(host.ratios[column]) }] : [];
  });
  const [host] = nameColumns((each) => each.subject);
  const fitting = () => Math.max(Math.floor((overview.clientWidth - HEAT_WIDTHS.name) / HEAT_WIDTHS.cell), 4);
  const ruler = html("div"); // It has no height, so only a change of the width resizes it.
  const blocks = (shown) =>
    [...groupBy(points, ({ row }) => row.heading)].map(([title, own], _, all) => {
      const members = shown.filter((each) => own.some((column) => column.text(each)));
      const shortName = ({ row }) => row.title + (own.filter((other) => other.row.title === row.title).length > 1 ? `, ${row.mode}` : "");
      const headed = own.map((column) => ({ ...column, heading: html("span", {}, link(rowView(column.row), shortName(column))) }));
      const room = printing ? HEAT_WIDTHS.cellsOnPaper : cells;
      const style = 3 * own.length <= room ? "heat flat" : "heat"; // With room for three cells each, the names lie flat.
      const tables = chunks(headed, room).map((block) => table([host, ...block], members, style));
      return members.length > 0 && [all.length > 1 && html("h3", {}, title), tables];
    });
  let [hosts, cells] = [chosen(), fitting()];
  const words = ({ subject }) => subject.ofItsHost.map(nameOf).join(" ");
  const element = list({ noun: "hosts", items: () => hosts, exported: [host, ...points], words, draw: blocks, first: 15, printsAll: false, extra: [choice] });
  choice.onchange = () => {
    hosts = chosen();
    element.redraw();
  };
  new ResizeObserver(() => {
    if (!ruler.clientWidth || cells === fitting()) return;
    cells = fitting();
    element.redraw();
  }).observe(ruler);
  return [ruler, element];
}

function loadChart(families, title, metric) {
  const spot = (row, at) => [row.now.values[0][at], dependable(row.now, metric, at)];
  const withFigures = (row) => placesIn(row).filter((at) => row.now.values[0][at] && dependable(row.now, metric, at));
  const placesOf = new Map(families.flatMap((family) => family.rows).map((row) => [row, withFigures(row)]));
  const rows = [...placesOf.keys()].filter((row) => placesOf.get(row).length);
  if (!rows.length) return null;
  const sides = new Map(rows.map((row) => [row, [0, metric].map((each) => placesOf.get(row).map((at) => upper(row.now.values[each][at])))]));
  const extent = (side) => [...sides.values()].flatMap((values) => [Math.min(...values[side]), Math.max(...values[side])]);
  const chart = plot(`${title} by IOPS`, logAxis(extent(0), rate), logAxis(extent(1), time), 260);
  const depth = (row) => Number(row.title.match(/-qd(\d+)/)?.[1] ?? 0);
  const middle = (row) => sides.get(row).map(median);
  families.forEach((family, index) => {
    const own = family.rows.filter((row) => rows.includes(row)).sort((one, other) => depth(one) - depth(other));
    for (const row of own) {
      const places = placesOf.get(row);
      const stride = Math.ceil(places.length / Math.min(MOST_DOTS / rows.length, 200));
      for (const at of places.filter((_, count) => count % stride === 0)) chart.dot(spot(row, at), { r: 1.8, fill: colour(index), opacity: 0.3 });
      for (const number of row.outliers.slice(0, MOST_RINGS)) {
        const [at, subject] = [row.subjects.indexOf(number), subjects[number]];
        const look = { r: 5, fill: "transparent", stroke: colour(index) };
        if (places.includes(at)) chart.dot(spot(row, at), look, `${nameOf(subject)}, ${row.title}`, address(viewOf(subject)));
      }
    }
    const middles = own.map(middle);
    if (own.length) chart.line(middles, index, family.name);
    own.forEach((row, place) => {
      const tip = `${row.title}: ${rate(middles[place][0])} IOPS, ${time(middles[place][1])}`;
      chart.dot(middles[place], { r: 4.5, fill: colour(index), stroke: "var(--paper)" }, tip, address(rowView(row)));
    });
  });
  return chart.figure;
}

// Points that differ only in depth lie on one line. The lines of one workload are neighbours, so that models share a chart.
function loadCharts() {
  const rows = data.rows.filter((row) => row.whole);
  const isOneModel = new Set(rows.map((row) => row.heading)).size === 1;
  const items = [...groupBy(rows, (row) => row.title.replace(/-qd\d+(-j\d+)?/, ""))].flatMap(([workload, own]) =>
    [...groupBy(own, (row) => row.heading)].map(([model, rows]) => ({ name: isOneModel ? workload : `${workload}, ${model}`, rows })),
  );
  const pair = (families) =>
    html("div", { class: "pair" }, loadChart(families, "Mean latency", metricNumber("mean")), loadChart(families, "p99", metricNumber("p99")));
  const draw = (shown) => chunks(shown, FAMILIES_IN_A_CHART).map(pair);
  return list({ noun: "workloads", first: FAMILIES_IN_A_CHART, items, words: (family) => family.name, draw });
}

// A drive is set against the others of its model. It may also differ by lacking what most of them have.
function settings() {
  const factsOf = (drive) => Object.entries(drive.settings).map(([name, value]) => `${name}: ${value}`);
  const chips = (facts) => facts.map((fact) => [html("span", { class: "fact" }, fact), " "]);
  const models = [...groupBy(subjects.filter((subject) => subject.verdict), (drive) => drive.identity.model ?? "")].map(([model, drives]) => {
    const counts = new Map([...groupBy(drives.flatMap(factsOf), (fact) => fact)].map(([fact, all]) => [fact, all.length]));
    const usual = [...counts.keys()].filter((fact) => 2 * counts.get(fact) > drives.length);
    const names = [...groupBy(drives.flatMap((drive) => Object.keys(drive.settings)), (name) => name)];
    const usualNames = names.filter(([, all]) => 2 * all.length > drives.length).map(([name]) => name);
    const items = drives.map((drive) => {
      const rare = factsOf(drive).filter((fact) => !usual.includes(fact)).sort((one, other) => counts.get(one) - counts.get(other));
      const lacking = usualNames.filter((name) => !Object.hasOwn(drive.settings, name)).map((name) => `${name}: not recorded`);
      return { drive, differences: [...rare, ...lacking], rarity: lacking.length ? 0 : (counts.get(rare[0]) ?? subjects.length) };
    });
    return { model, usual, items };
  });
  const columns = [
    ...nameColumns((item) => item.drive),
    textColumn("Model", ({ drive }) => drive.identity.model ?? ""),
    { name: "Where it differs, rarest first", cell: (item) => chips(item.differences), text: (item) => item.differences.join("; ") },
  ];
  const items = models.flatMap((each) => each.items).sort((one, other) => one.rarity - other.rarity);
  const words = ({ drive, differences }) => [nameOf(drive), drive.identity.model, ...factsOf(drive), ...differences].join("\n");
  return [
    models.map(({ model, usual }) => usual.length > 0 && html("p", {}, html("span", { class: "quiet" }, `Most drives of ${model} have `), chips(usual))),
    list({ noun: "drives", first: 12, items, columns, words }),
  ];
}
