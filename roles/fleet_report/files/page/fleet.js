// The views across hosts: the heat map, latency against IOPS, and the settings.
const hosts = data.hosts.map(([name, drives, facts], index) => ({ name, drives, facts, index }));
const hostText = (host) => [host.name, ...host.drives, ...host.facts.map((fact) => data.facts[fact])].join("\n");

function heatMap(section) {
  const choices = [`worst of ${data.heatMetrics.join(", ")}`, ...data.heatMetrics];
  const metric = html("select", { "aria-label": "Figure" }, choices.map((name) => html("option", {}, name)));
  const steps = (row, host) => {
    const chosen = metric.selectedIndex ? [row.heat[metric.selectedIndex - 1]] : row.heat;
    const known = chosen.map((values) => values[host.index]).filter((value) => value !== null);
    return known.length ? Math.max(...known) : null;
  };
  const dense = data.rows.length > 8;
  const sameTitle = (row) => data.rows.filter((other) => other.title === row.title).length > 1;
  const names = data.rows.map((row) => (sameTitle(row) ? `${row.title} (${row.mode}, ${row.heading})` : row.title));
  const cell = (host, row, column) => {
    if (steps(row, host) === null) return html("td");
    const doublings = steps(row, host) / data.heatSteps;
    const tone = doublings > 0 ? "worse" : "better";
    const strength = Math.min(Math.abs(doublings) / 1.5, 1) * 100;
    const times = 2 ** doublings;
    return html(
      "td",
      {
        style: `background: color-mix(in srgb, var(--${tone}) ${strength.toFixed()}%, var(--panel))`,
        title: `${host.name}, ${names[column]}: ${figures(times)} times`,
      },
      dense ? times >= 1.5 && times.toFixed() : times.toFixed(2),
    );
  };
  metric.onchange = browser(section, {
    noun: "hosts",
    first: 20,
    extra: [metric, html("span", { class: "quiet" }, "Orange is worse, blue is better.")],
    items: () =>
      hosts
        .map((host) => ({ ...host, worst: Math.max(...data.rows.map((row) => steps(row, host) ?? -1e9)) }))
        .sort((one, other) => other.worst - one.worst),
    text: hostText,
    draw: (shown) =>
      table(
        { class: dense ? "heat dense" : "heat" },
        ["Host", ...names.map((name) => html("span", {}, name))],
        shown.map((host) => [host.name, ...data.rows.map((row, column) => cell(host, row, column))]),
      ),
  });
}

function loadCharts(section) {
  // Points that differ only in depth lie on one line.
  const families = new Map();
  for (const row of data.rows.filter((row) => row.whole)) {
    const name = `${row.title.replace(/-qd\d+(-j\d+)?/, "")}, ${row.heading}`;
    families.set(name, [...(families.get(name) ?? []), row]);
  }
  const oneHeading = new Set(data.rows.map((row) => row.heading)).size === 1;
  const charts = (shown) =>
    [[1, "Mean latency"], [2, "p99"]].map(([place, title]) => {
      const usable = (dots) => dots.filter((dot) => dot[0] && dot[place]);
      const all = usable(shown.flatMap(([, rows]) => rows.flatMap((row) => row.dots)));
      if (!all.length) return null;
      const axes = [logAxis(all.map((dot) => dot[0]), rate), logAxis(all.map((dot) => dot[place]), time)];
      const chart = plot(`${title} by IOPS`, ...axes, 300);
      shown.forEach(([name, rows], index) => {
        const colour = `var(--line${index % 6})`;
        for (const row of rows) {
          for (const dot of usable(row.dots.slice(1))) {
            const look = dot[3] ? { r: 5, fill: "transparent", stroke: colour } : { r: 1.8, fill: colour, opacity: 0.3 };
            chart.dot([dot[0], dot[place]], look, dot[3] && `${dot[3]}, ${row.title}`);
          }
        }
        const middles = rows.filter((row) => usable([row.dots[0]]).length);
        const depth = (row) => Number(row.title.match(/-qd(\d+)/)?.[1] ?? 0);
        middles.sort((one, other) => depth(one) - depth(other));
        const spot = (row) => [row.dots[0][0], row.dots[0][place]];
        if (middles.length) chart.line(middles.map(spot), index, oneHeading ? name.replace(`, ${rows[0].heading}`, "") : name);
        for (const row of middles) {
          const tip = `${row.title}: ${rate(spot(row)[0])} IOPS, ${time(spot(row)[1])}`;
          chart.dot(spot(row), { r: 4.5, fill: colour, stroke: "var(--paper)" }, tip);
        }
      });
      return chart.figure;
    });
  browser(section, {
    noun: "workloads",
    first: 6,
    items: () => [...families],
    text: ([name]) => name,
    draw: (shown) => html("div", { class: "pair" }, charts(shown)),
  });
}

function settings(section) {
  const counts = data.facts.map(() => 0);
  for (const host of hosts) for (const fact of host.facts) counts[fact]++;
  const isUsual = (fact) => counts[fact] * 2 > hosts.length;
  const chips = (facts) => facts.map((fact) => html("span", { class: "fact" }, data.facts[fact]));
  const usual = [...counts.keys()].filter(isUsual);
  const nameOf = (fact) => data.facts[fact].split(/[:=]/)[0];
  // A host may also differ by lacking what most have.
  const lacking = (host) => usual.filter((fact) => !host.facts.some((own) => nameOf(own) === nameOf(fact)));
  const rarest = (host) => Math.min(hosts.length, ...host.facts.map((fact) => counts[fact]));
  const ordered = [...hosts].sort((one, other) => rarest(one) - rarest(other));
  if (usual.length) section.append(html("p", {}, html("span", { class: "quiet" }, "Most hosts have "), chips(usual)));
  browser(section, {
    noun: "hosts",
    first: 12,
    items: () => ordered,
    text: hostText,
    draw: (shown) =>
      table(
        { class: "words" },
        ["Host", "Drives", "Where it differs, rarest first"],
        shown.map((host) => [
          host.name,
          host.drives.join(", "),
          [
            chips(host.facts.filter((fact) => !isUsual(fact))),
            lacking(host).map((fact) => html("span", { class: "fact" }, `${nameOf(fact)}: not recorded`)),
          ],
        ]),
      ),
  });
}

if (data.rows.length) {
  heatMap(document.getElementById("heat"));
  loadCharts(document.getElementById("load"));
}
settings(document.getElementById("hosts"));
