// Put the history together: the overview, each drive's view, and the search.
const [overview, view, search] = ["overview", "view", "search"].map((id) => document.getElementById(id));
const TONES = { open: "fail", accepted: "undecided", recovered: "pass", gone: "warning", noted: "warning" };

const driveLink = (drive) => link({ host: drive.host, drive: drive.drive }, drive.drive || "unnamed drive");
const nameColumns = (driveOf) => [
  { name: "Host", cell: (item) => link({ host: driveOf(item).host }, driveOf(item).host) },
  { name: "Drive", cell: (item) => driveLink(driveOf(item)) },
];
const ofItsDrive = nameColumns((item) => data.drives[item.number]);
const statusColumn = {
  name: "Status",
  cell: ({ status, worse }) => (worse === false ? tag("pass", "better") : tag(TONES[status], status === "open" ? "still worse" : status)),
};
const changeColumns = [
  statusColumn,
  { name: "Point", cell: (change) => change.point },
  { name: "Change", cell: (change) => typeset(change.text) },
  { name: "First run", cell: (change) => change.since },
  { name: "Changed then", cell: (change) => change.beside.join("; ") },
];
const errorColumns = [statusColumn, { name: "Counter", cell: (errors) => errors.text }, { name: "First run", cell: (errors) => errors.since }];

function stateOf(drive) {
  if (drive.is_gone) return tag("warning", drive.replaced_by === null ? "gone" : "replaced");
  if (drive.is_worse) return tag("fail", "worse");
  if (drive.suspect_points.length) return tag("undecided", "latest run worse");
  return drive.is_judged ? tag("pass", "not worse") : tag("undecided", drive.has_figures ? "too few runs" : "no figures");
}

const wearColumn = (name, field, format) => ({
  name,
  isNumber: true,
  cell: (drive) => (drive.wear?.[field] == null ? "" : format(drive.wear[field])),
  order: (drive) => drive.wear?.[field] ?? -1,
});
const driveColumns = [
  ...nameColumns((drive) => drive),
  { name: "Model", cell: (drive) => drive.model },
  { name: "State", cell: stateOf },
  { name: "Runs", isNumber: true, cell: (drive) => whole(drive.runs), order: (drive) => drive.runs },
  wearColumn("Wear, %", "used_percent", whole),
  wearColumn("% a year", "percent_per_year", figures),
  wearColumn("GB a day", "bytes_per_day", (bytes) => figures(bytes / 1e9)),
  { name: "Worn out on", cell: (drive) => drive.wear?.worn_out_on ?? "", order: (drive) => -Date.parse(drive.wear?.worn_out_on ?? "9999") },
];
const driveList = (items, first = 20) => list({ noun: "drives", items, columns: driveColumns, first });

function worseList() {
  const card = ([number, text]) => {
    const [drive, change] = [data.drives[number], data.drives[number].changes.find((each) => each.status === "open")];
    const track = change && data.tracks[change.track];
    const words = html("div", {}, html("h3", {}, link({ host: drive.host }, drive.host), " ", driveLink(drive), " ", html("small", {}, drive.model)), html("p", {}, typeset(text)));
    return html("div", { class: "card pair" }, words, track && html("div", { style: "padding-top: 10px" }, timeChart(track, drive, `${track.point} ${track.label}`)));
  };
  const exported = [...nameColumns(([number]) => data.drives[number]), { name: "What got worse", cell: ([, text]) => text }];
  return list({ noun: "drives", items: data.worse, exported, draw: (shown) => shown.map(card), first: 5 });
}

function drawOverview() {
  const ofDrives = data.changes.filter((change) => change.number !== null);
  const ofTheModel = [{ name: "Model", cell: (change) => change.model }, { name: "Drives", isNumber: true, cell: (change) => whole(change.shared_by) }];
  const skipped = [{ name: "Run", cell: (each) => each.run_id }, { name: "Why", cell: (each) => each.reason }];
  const parts = {
    worse: data.worse.length && worseList(),
    skipped: data.skipped.length && list({ noun: "faults", items: data.skipped, columns: skipped, first: 5 }),
    fleet: data.ofTheFleet.length && list({ noun: "changes", items: data.ofTheFleet, columns: [...ofTheModel, ...changeColumns], first: 10 }),
    changes: ofDrives.length && list({ noun: "changes", items: ofDrives, columns: [...ofItsDrive, ...changeColumns], first: 10 }),
    errors: data.errors.length && list({ noun: "counters", items: data.errors, columns: [...ofItsDrive, ...errorColumns], first: 10 }),
    drives: data.drives.length && driveList([...data.drives].sort((one, other) => other.is_worse - one.is_worse || one.is_gone - other.is_gone), 10),
    points: data.tracks.length && pointCards(null),
  };
  for (const [id, part] of Object.entries(parts)) if (part) fill(document.getElementById(id), {}, [part]).hidden = false;
  document.getElementById("unscripted").remove();
}

function driveView(drive) {
  const errors = data.errors.filter((each) => each.number === drive.number);
  const changes = [...drive.changes, ...data.ofTheFleet.filter((change) => data.tracks[change.track].places.has(drive.number))];
  const whose = { name: "Of", cell: (change) => (change.number === null ? "the fleet" : "this drive") };
  const stays = drive.hosts.map(({ host, since }) => `In ${host} from run ${since}. `);
  return [
    html("h1", {}, `${drive.host} ${drive.drive}`),
    quiet(stays, `Last measured in run ${drive.last_run}.`, drive.replaced_by !== null && ` Replaced by ${drive.replaced_by}.`),
    table(driveColumns.slice(2), [drive]),
    drive.suspect_points.length > 0 && html("p", {}, `Clearly worse in the latest run, which later runs must confirm: ${drive.suspect_points.join(", ")}.`),
    changes.length > 0 && [html("h2", {}, "Changes"), list({ noun: "changes", items: changes, columns: [whose, ...changeColumns], first: 10 })],
    errors.length > 0 && [html("h2", {}, "Error counters that grew"), table(errorColumns, errors)],
    html("h2", {}, "Over time"),
    pointCards(drive),
  ];
}

// A drive that has moved is found under each of its hosts.
function viewOf({ host, drive: name, q }) {
  const isIn = (drive, test) => drive.hosts.some((stay) => test(printable(stay.host)));
  const has = (text) => text.toLowerCase().includes(q.trim().toLowerCase());
  const fits = (drive) => isIn(drive, (each) => each === host) && (name === undefined || printable(drive.drive) === name);
  const found = data.drives.filter(host === undefined ? (drive) => has(drive.drive) || isIn(drive, has) : fits);
  if (host !== undefined && found.length === 1) return driveView(found[0]);
  return [html("h1", {}, host ?? `Search for ${q}`), found.length ? driveList(found, 50) : quiet("The history has no such drive.")];
}

function show(parts) {
  const isView = "host" in parts || Boolean(parts.q?.trim());
  if (document.activeElement !== search) search.value = parts.q ?? "";
  [overview.hidden, view.hidden] = [isView, !isView];
  view.replaceChildren(html("div", {}, isView && viewOf(parts)));
  if (!isView && document.getElementById("unscripted")) drawOverview();
}

Promise.all([unpacked(), inflated("values").arrayBuffer()]).then(([content, values]) => {
  data = content;
  const changes = groupBy(data.changes, (change) => change.number);
  data.ofTheFleet = changes.get(null) ?? [];
  data.drives.forEach((drive, number) => Object.assign(drive, { number, changes: changes.get(number) ?? [] }));
  loadCurves(new Uint8Array(values));
  document.getElementById("bar").hidden = false;
  const go = route(show);
  search.oninput = () => go({ q: search.value }, "q" in currentView());
});
