// The lists of hosts, drives, findings and checks, and the views that a count or the search opens.
const FINDINGS_AT_A_GLANCE = 3;
const FAR_OUT = 2; // From so many times its limit on, a miss is printed in bold.
const TAGS = { limit_missed: "out of limits", limit_undecided: "undecided", regression: "regression", outlier: "outlier" };

const heading = (title, ...rest) => html("header", {}, html("h1", {}, title), rest);
const findingTag = (finding) => tag(severity(finding), TAGS[codeName(finding)] ?? severity(finding));
const missOf = (check) => html(check.times >= FAR_OUT ? "b" : "span", {}, check.miss);
function findingText(finding) {
  const text = typeset(statement(finding));
  return finding.result === "fail" && finding.miss ? [text.slice(0, -finding.miss.length), missOf(finding)] : text;
}
const findingLine = (finding) => html("div", {}, findingTag(finding), " ", findingText(finding));
const textColumn = (name, text) => ({ name, cell: text, text });

function findingsAtAGlance(subject, shown) {
  const count = allFindingsOf(subject).length;
  return [shown.map(findingLine), count > shown.length && countLink(viewOf(subject), count, `All ${counted(count, "finding")}`)];
}

function findingList(findings, options) {
  const names = nameColumns((finding) => finding.subject);
  const what = { name: "Finding", cell: findingLine, text: statement };
  const exported = [...names, textColumn("Severity", severity), textColumn("Code", codeName), what];
  const isOfOne = findings.every((finding) => finding.subject === findings[0].subject);
  const lines = (shown) => html("ul", { class: "findings" }, shown.map((finding) => html("li", {}, findingLine(finding))));
  const look = isOfOne ? { draw: lines } : { columns: [...names, what] };
  return list({ noun: "findings", items: findings, exported, ...look, ...options });
}

// `about` picks the findings that put a subject on the list.
function subjectList(members, about = () => true, options = {}) {
  const worst = (subject) => allFindingsOf(subject).filter(about).slice(0, 1);
  const hasDrives = !members.every(isHost);
  const [host, drive] = nameColumns((subject) => subject);
  const verdict = (subject) => [tag(verdictOf(subject)), subject.missing !== undefined && [" ", tag("warning", "missing")]];
  const drives = (subject) => drivesOf(subject).map((each, index) => [index > 0 && ", ", driveLink(each)]);
  const columns = [
    host,
    hasDrives ? drive : { name: "Drives", cell: drives },
    { name: "Verdict", cell: verdict },
    ...(hasDrives ? [textColumn("Model", (each) => each.identity.model ?? ""), textColumn("Firmware", (each) => each.settings.firmware ?? "")] : []),
    { name: "Worst finding", cell: (each) => findingsAtAGlance(each, worst(each)), text: (each) => worst(each).map(statement).join() },
  ];
  return list({ noun: hasDrives ? "drives" : "hosts", items: members, columns, ...options });
}

const checkColumns = () => [
  { name: "Result", cell: (check) => tag(check.result) },
  { name: "Measured", cell: (check) => typeset(check.measured), text: (check) => check.measured },
  { name: "Miss", cell: missOf },
  textColumn("Remark", (check) => check.reason),
];

const causesOf = (subject) => {
  const leads = subject.leads ?? [];
  return [...leads, ...(subject.changes ?? []).filter((each) => !leads.includes(each)).map((each) => `since the baseline: ${each}`)];
};

function attentionList() {
  if (!data.attention.length) return html("p", {}, "No drive has failed or stands out.");
  const serious = (subject) => findingsOf(subject).filter((each) => severity(each) === "fail" || codeName(each) === "outlier");
  // The worst of each kind comes first, so that many missed limits do not hide a regression.
  const worst = (subject) => {
    const kinds = [...groupBy(serious(subject), codeName).values()].map(([first]) => first);
    return [...new Set([...kinds, ...serious(subject)])].slice(0, FINDINGS_AT_A_GLANCE).sort(worstFirst);
  };
  const isUnexplained = (subject) => !causesOf(subject).length && serious(subject).some((each) => codeName(each) === "outlier");
  const causeLines = (subject) => (isUnexplained(subject) ? html("span", { class: "quiet" }, "none found") : causesOf(subject).map((text) => html("div", {}, text)));
  const causes = { name: "Possible causes", cell: causeLines, text: (each) => causesOf(each).join("; ") };
  const findings = { name: "Findings", cell: (each) => findingsAtAGlance(each, worst(each)), text: (each) => worst(each).map(statement).join("; ") };
  return list({
    noun: "drives",
    items: data.attention.map(([number]) => subjects[number]),
    first: 8,
    columns: [{ name: "Drive", cell: (each) => [html("b", {}, hostLink(each)), " ", html("div", {}, driveLink(each))] }, findings, causes],
    exported: [...nameColumns((each) => each), textColumn("Verdict", verdictOf), findings, causes],
  });
}

function namedList(name) {
  if (!Object.hasOwn(data.lists, name)) return null;
  const { title, code, text, subjects: numbers } = data.lists[name];
  const about = (finding) => (code ?? finding.code) === finding.code && (text ?? finding.text) === finding.text;
  return { title: typeset(title), members: numbers.map((number) => subjects[number]), about };
}

const longHeading = (count, noun, title) => heading(counted(count, noun), html("p", {}, title));

function listView({ list: name }) {
  const own = namedList(name);
  if (!own) return null;
  const noun = own.members.length && own.members.every(isHost) ? "host" : "drive";
  return [longHeading(own.members.length, noun, own.title), subjectList(own.members, own.about, { isMain: true })];
}

function findingsView({ findings: name }) {
  const own = namedList(name);
  const findings = own?.members.flatMap(findingsOf).filter(own.about).sort(worstFirst);
  return own && [longHeading(findings.length, "finding", own.title), findingList(findings, { isMain: true })];
}

function limitView({ limit: number, result }) {
  const limit = data.limits[Number(number)];
  if (!limit) return null;
  const items = checksOf(limit).filter((check) => check.result === result);
  const columns = [...nameColumns((check) => check.subject), textColumn("Model", (check) => check.model), ...checkColumns()];
  return [
    heading(typeset(`${limit.point} ${limit.requirement}`), html("p", {}, `From ${limit.source}: ${whole(items.length)} ${result}, worst first.`)),
    list({ noun: "checks", items, columns, isMain: true }),
  ];
}

// A host is listed by its drives. One that is missing, or has no drives, is listed itself.
function searchView({ q: text }) {
  const wanted = text.trim().toLowerCase();
  const words = ({ host, drive, identity, settings }) => [`${host} ${drive ?? ""}`, identity.serial, identity.WWID, identity.model, settings.firmware];
  const isListed = (subject) => !isHost(subject) || (subject.host && (subject.missing !== undefined || !drivesOf(subject).length));
  const isExact = (subject) => [subject.host, subject.drive].some((name) => name?.toLowerCase() === wanted);
  const found = subjects.filter((subject) => isListed(subject) && words(subject).join("\n").toLowerCase().includes(wanted));
  found.sort((one, other) => isExact(other) - isExact(one));
  const title = found.length ? `${whole(found.length)} found for “${text}”` : `No host or drive of this run matches “${text}”`;
  return [heading(title), subjectList(found, undefined, { isMain: true })];
}
