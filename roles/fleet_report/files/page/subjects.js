// The hosts and drives, each with its checks and its findings. A host has no drive, and the fleet has neither.
let data;
let subjects;

class Check {
  constructor(limit, at) {
    this.limit = limit;
    this.at = at;
  }
  field(name) {
    this.limit.columns ??= {};
    return (this.limit.columns[name] ??= expanded(this.limit[name]))[this.at];
  }
  get subject() { return subjects[this.limit.subjects[this.at]]; }
  get result() { return this.field("results"); }
  get measured() { return this.field("measured"); }
  get miss() { return this.field("misses"); }
  get times() { return this.field("times"); }
  get reason() { return this.field("reasons"); }
  get model() { return this.field("models") ?? this.subject.identity.model ?? ""; }

  // A check that did not pass is also a finding, in the words of finding_of in _analysis/checks.py.
  get code() { return data.codeOf[this.result === "fail" ? "limit_missed" : "limit_undecided"]; }
  get point() { return this.limit.point; }
  get text() { return `${this.result === "fail" ? "missed" : "undecided against"} ${this.limit.source}`; }
  get detail() {
    return this.limit.requirement + (this.result === "fail" ? `, measured ${this.measured}, ${this.miss}` : `: ${this.reason}`);
  }
}

const checksOf = (limit) => limit.subjects.map((_, at) => new Check(limit, at));
const checksOn = (subject) => chunks(subject.checkPlaces, 2).map(([place, at]) => new Check(data.limits[place], at));
const codeName = (finding) => data.codes[finding.code][0];
const severity = (finding) => data.codes[finding.code][1];
const statement = ({ point, text, detail }) => [point ? `${point} ${text}` : text, detail].filter(Boolean).join(": ");
const worstFirst = (one, other) => one.code - other.code || (other.times ?? 0) - (one.times ?? 0);

// Undoes _runs of _render/page_drives.py.
function expanded(runs) {
  const values = [];
  for (let at = 0; at < runs.length; at += 2) for (let count = 0; count < runs[at + 1]; count++) values.push(runs[at]);
  return values;
}

function loadSubjects(unpackedData) {
  data = unpackedData;
  data.codeOf = Object.fromEntries(data.codes.map(([name], code) => [name, code]));
  subjects = data.subjects.map(([host, drive], number) => ({
    number,
    host: host ?? "",
    drive,
    ...(data.drives[number] ?? { identity: {}, settings: {} }),
    stated: [],
    checkPlaces: [], // A limit's number and a place in it, in turn. Objects for all checks would slow the start.
  }));
  for (const [name, pairs] of Object.entries({ system: data.systems, missing: data.missing, leads: data.attention, changes: data.changes })) {
    for (const [number, value] of pairs) subjects[number][name] = value;
  }
  const { points, details } = data.findings;
  const [codes, texts] = [data.findings.codes, data.findings.texts].map(expanded);
  data.findings.subjects.forEach((number, at) =>
    subjects[number].stated.push({ subject: subjects[number], code: codes[at], point: points[at], text: texts[at], detail: details[at] }),
  );
  data.limits.forEach((limit, place) => limit.subjects.forEach((number, at) => subjects[number].checkPlaces.push(place, at)));
  for (const members of groupBy(subjects, (subject) => subject.host).values()) {
    for (const subject of members) subject.ofItsHost = members;
  }
}

const findingsOf = (subject) =>
  (subject.findings ??= [...subject.stated, ...checksOn(subject).filter((check) => check.result !== "pass")].sort(worstFirst));
const isHost = (subject) => subject.drive === null;
const drivesOf = (subject) => subject.ofItsHost.filter((each) => !isHost(each));
// A host's findings include those of its drives.
const allFindingsOf = (subject) => (isHost(subject) ? subject.ofItsHost.flatMap(findingsOf).sort(worstFirst) : findingsOf(subject));

// Only a drive with a record has a verdict of its own. A host passes only if it has drives, and all of them pass.
function verdictOf(subject) {
  if (subject.verdict) return subject.verdict;
  const drives = isHost(subject) ? drivesOf(subject) : [];
  const results = [...findingsOf(subject).map(severity), ...drives.map(verdictOf)];
  if (results.includes("fail")) return "fail";
  return results.includes("incomplete") || subject.missing !== undefined || !drives.length ? "incomplete" : "pass";
}

const nameOf = (subject) => `${subject.host} ${subject.drive ?? ""}`.trim() || "the fleet";
const viewOf = (subject) => (isHost(subject) ? { host: subject.host } : { host: subject.host, drive: subject.drive });
const subjectLink = (subject) => (subject.host || subject.drive ? link(viewOf(subject), nameOf(subject)) : nameOf(subject));
const hostLink = (subject) => (subject.host ? link({ host: subject.host }, subject.host) : isHost(subject) && "the fleet");
const driveLink = (subject) => !isHost(subject) && link(viewOf(subject), subject.drive || "unnamed drive");

const nameColumns = (subjectOf) => [
  { name: "Host", cell: (item) => hostLink(subjectOf(item)), text: (item) => subjectOf(item).host },
  { name: "Drive", cell: (item) => driveLink(subjectOf(item)), text: (item) => subjectOf(item).drive ?? "" },
];
