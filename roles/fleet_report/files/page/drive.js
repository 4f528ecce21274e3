// The views of one drive and of one host.
const RESULTS = ["fail", "undecided", "pass"];

const part = (id, title, ...content) => html("section", { id }, html("h2", {}, title), content);

function verdictHeading(subject, title, ...rest) {
  const element = heading([tag(verdictOf(subject)), " ", title], rest);
  element.className = verdictOf(subject);
  return element;
}

function factList(noun, facts) {
  const text = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  const columns = [textColumn("Name", ([name]) => name), textColumn("Value", ([, value]) => text(value))];
  return list({ noun, items: Object.entries(facts), columns, first: 100 });
}

function figureList(subject) {
  const items = data.rows.map((row, number) => ({ row, number, at: row.subjects.indexOf(subject.number) })).filter(({ at }) => at >= 0);
  if (!items.length) return html("p", {}, "This drive finished no point.");
  const peers = ({ row, at }, metric) => valueText(metric, peerMedians(row, metric)[at]);
  const before = ({ row, at }, metric) => (row.before ? figureText(row.before, metric, at) : "-");
  const below = (name, text) => text !== "-" && html("span", { class: `below ${name}` }, ` ${name} `, breakable(text));
  const perMetric = (column) => data.metrics.map((_, metric) => ({ isNumber: true, ...column(metric) }));
  const point = ({ row, number }) => [link({ point: number }, row.title), html("span", { class: "below" }, ` ${row.mode}`)];
  const cell = (item, metric) => figureCell(item.row, metric, item.at, below("peers", peers(item, metric)), below("before", before(item, metric)));
  const columns = [{ name: "Point", cell: point }, ...perMetric((metric) => ({ name: data.metrics[metric].name, cell: (item) => cell(item, metric) }))];
  const exported = [
    textColumn("Point", ({ row }) => row.title),
    textColumn("Mode", ({ row }) => row.mode),
    ...perMetric((metric) => textColumn(metricHeading(metric), ({ row, at }) => figureText(row.now, metric, at))),
    ...perMetric((metric) => textColumn(`Peers' ${metricHeading(metric)}`, (item) => peers(item, metric))),
    ...perMetric((metric) => textColumn(`Baseline's ${metricHeading(metric)}`, (item) => before(item, metric))),
  ];
  return [
    quiet("Below each figure is the median of the drive's peers, if it has any. “before” is the drive's figure in the baseline."),
    list({ noun: "points", items, columns, exported, first: 200 }),
    figuresKey(),
  ];
}

function limitList(subject) {
  const items = checksOn(subject).sort((one, other) => RESULTS.indexOf(one.result) - RESULTS.indexOf(other.result) || other.times - one.times);
  const [result, ...outcome] = checkColumns();
  const limit = textColumn("Limit", ({ limit }) => typeset(`${limit.point} ${limit.requirement}`));
  const columns = [result, limit, textColumn("From", (check) => check.limit.source), ...outcome];
  return items.length ? list({ noun: "limits", items, columns, first: 20 }) : html("p", {}, "No limit was checked on this drive.");
}

function smartList({ smart: logs }) {
  const items = [...new Set(logs.flatMap(Object.keys))];
  const reading = (name, log) => ({ ...textColumn(name, (field) => (field in log ? whole(log[field]) : "-")), isNumber: true });
  const columns = [textColumn("Field", (field) => data.smartNames[field] ?? field), reading("Before", logs[0]), reading("After", logs[1])];
  const draw = (shown) => table(columns, shown, "");
  return items.length ? list({ noun: "fields", items, columns, draw, first: 100 }) : html("p", {}, "No SMART log was read from this drive.");
}

function findingsPart(id, title, findings, isMain) {
  return part(id, title, findings.length ? findingList(findings, { isMain, first: 20 }) : html("p", {}, "There are none."));
}

function driveParts(subject) {
  const causes = causesOf(subject);
  return [
    causes.length > 0 && part("causes", "Possible causes and changes", html("ul", {}, causes.map((text) => html("li", {}, text)))),
    subject.verdict && [
      part("figures", "Figures", figureList(subject)),
      part("limits", "Limits", limitList(subject)),
      html(
        "div",
        { class: "pair" },
        part("smart", "SMART", smartList(subject)),
        part("settings", "The drive and its settings", factList("settings", { ...subject.identity, ...subject.settings })),
      ),
    ],
  ];
}

const modelAndFirmware = ({ identity, settings }) => [identity.model, settings.firmware && `firmware ${settings.firmware}`].filter(Boolean).join(", ");

function driveView(subject) {
  const ofHost = subject.ofItsHost.filter(isHost).flatMap(findingsOf);
  // A finding that names no drive can still keep this one from passing.
  const ofRun = subject.host && subject.verdict === "incomplete" ? subjects.filter((each) => !each.host && isHost(each)).flatMap(findingsOf) : [];
  const about = subject.verdict ? modelAndFirmware(subject) : "This run has no record of this drive";
  return [
    verdictHeading(subject, subject.drive || subject.host, quiet(about, subject.host && [about ? ". On " : "On ", hostLink(subject)], ".")),
    findingsPart("findings", "Findings", findingsOf(subject), true),
    subject.host && ofHost.length > 0 && findingsPart("host-findings", "Findings of its host", ofHost),
    ofRun.length > 0 && findingsPart("run-findings", "Findings of the whole run", ofRun),
    driveParts(subject),
  ];
}

function hostView(member) {
  const host = member.ofItsHost.find(isHost) ?? { ...member, drive: null, verdict: null, findings: [] };
  const drives = drivesOf(host);
  return [
    verdictHeading(host, host.host, host.missing !== undefined && html("p", {}, `This host is missing: ${host.missing}`)),
    part("drives", "Drives", drives.length ? subjectList(drives) : html("p", {}, "This run has no drive of this host.")),
    findingsPart("findings", "Findings", allFindingsOf(host), true),
    drives.length === 1 && driveParts(drives[0]),
    host.system && Object.keys(host.system).length > 0 && part("system", "The host", factList("facts", host.system)),
  ];
}

function subjectView({ host, drive }) {
  const members = subjects.filter((subject) => subject.host === printable(host));
  const drives = members.filter((subject) => drive !== undefined && subject.drive === printable(drive));
  if (drives.length) return drives.map(driveView);
  if (drive === undefined && host && members.length) return hostView(members[0]);
  return heading(`This run has no ${drive === undefined ? "host" : `drive “${drive}” on the host`} “${host}”`);
}
