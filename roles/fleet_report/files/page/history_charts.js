// A figure over time: the fleet's band, a drive's line, and the changes. _history/curves.py describes the values.
let data;
const DAY_MS = 864e5;
const moment = (run) => data.runs[run][1];

function loadCurves(bytes) {
  let start = 0;
  data.tracks.forEach((track, number) => {
    track.number = number;
    track.values = bytes.subarray(start, (start += track.runs.length * track.drives.length));
    track.places = new Map(track.drives.map((drive, place) => [drive, place]));
  });
}

function curveOf(track, drive) {
  const place = track.places.get(drive);
  const bytes = track.values.subarray(place * track.runs.length);
  const value = (byte) => Math.exp(track.lows[place] + (byte - 1) * track.steps[place]);
  return track.runs.flatMap((run, index) => (bytes[index] ? [[moment(run), value(bytes[index])]] : []));
}

function timeAxis(from, to) {
  const lengths = [1, 5, 15, 60, 360, 1440, 2880, 10080, 20160, 43200, 86400, 259200, 525600].map((minutes) => minutes * 6e4);
  const margin = Math.max((to - from) / 100, 3e4);
  const [start, span] = [from - margin, to - from + 2 * margin];
  const step = lengths.find((each) => span / each <= 7) ?? span / 5;
  const ticks = [];
  for (let tick = Math.ceil(start / step) * step; tick <= start + span; tick += step) ticks.push(tick);
  const format = (tick) => new Date(tick).toISOString().slice(...(step < DAY_MS ? [11, 16] : [0, 10]));
  return { place: (value) => (value - start) / span, ticks, format };
}

const wayOf = (track) => [track.model, track.engine, track.completion, `preconditioning: ${track.preconditioning}`].join(", ");

// Without a drive, the chart is the fleet's.
function timeChart(track, drive, title = track.label) {
  const own = drive ? curveOf(track, drive.number) : [];
  const band = track.runs.map((run, index) => [moment(run), ...track.band[index]]);
  const changes = [...data.ofTheFleet, ...(drive?.changes ?? [])].filter((change) => change.track === track.number);
  const values = [...own.map(([, value]) => value), ...band.flatMap(([, low, , high]) => [low, high])];
  const y = logAxis(values, track.metric === "iops" ? rate : time);
  const chart = plot(title, timeAxis(band[0][0], band.at(-1)[0]), y, 150);
  if (track.drives.length > 1 || !drive) {
    chart.band(band.map(([when, low, , high]) => [when, low, high]), 0, track.drives.length < 20 ? "all drives" : "9 in 10 drives");
    chart.line(band.map(([when, , middle]) => [when, middle]), drive ? 7 : 0, "their median");
  }
  if (drive) chart.line(own, 1, drive.drive || drive.host, { "stroke-dasharray": "none" });
  const dotted = drive ? own : band.map(([when, , middle]) => [when, middle]);
  if (dotted.length < 15) for (const point of dotted) chart.dot(point, { r: 2.5, fill: colour(drive ? 1 : 0) });
  for (const change of changes) {
    const name = `${change.drive === null ? "the fleet's " : ""}${change.kind} of ${change.since_time.slice(0, 10)}`;
    chart.mark(Math.max(Date.parse(change.since_time), band[0][0]), change.worse ? "var(--fail)" : "var(--pass)", name);
  }
  return chart.figure;
}

// One card for each point and way of measuring it.
function pointCards(drive) {
  const tracks = data.tracks.filter((track) => (drive ? track.places.has(drive.number) && curveOf(track, drive.number).length : track.runs.length));
  const changed = new Set((drive?.changes ?? data.ofTheFleet).filter((change) => change.status === "open").map((change) => change.track));
  const hasChanged = (own) => own.some((track) => changed.has(track.number));
  const points = [...groupBy(tracks, (track) => JSON.stringify([track.point, wayOf(track), track.workload])).values()];
  const card = (own) =>
    html("div", { class: "card" }, html("h3", {}, own[0].point, " ", html("small", {}, wayOf(own[0]))), html("div", { class: "pair" }, own.map((track) => timeChart(track, drive))));
  return list({
    noun: "points",
    items: points.sort((one, other) => hasChanged(other) - hasChanged(one)),
    words: ([track]) => `${track.point} ${wayOf(track)}`,
    draw: (shown) => shown.map(card),
    first: 5,
  });
}
