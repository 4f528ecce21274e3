// Each drive's figures in a row, and those of its peers. A value is a number, two bounds, or null.
const lower = (value) => (Array.isArray(value) ? value[0] : value);
const upper = (value) => (Array.isArray(value) ? value[1] : value);
const metricNumber = (name) => data.metrics.findIndex((metric) => metric.name === name);
const tint = (tone, strength) => `background: color-mix(in srgb, var(--${tone}) ${(100 * Math.min(strength, 1)).toFixed()}%, transparent)`;

function microseconds(ns) {
  if (ns >= data.rules.lastBinNs) return ">=17 s";
  return (ns / 1000).toFixed(ns < 9995 ? 2 : ns < 999950 ? 1 : 0);
}

function valueText(metric, value, starred = false) {
  if (value === null) return "-";
  const format = data.metrics[metric].worsening > 0 ? microseconds : whole;
  return [...new Set([lower(value), upper(value)].map((end) => format(end)))].join("..") + (starred ? "*" : "");
}

// `run` is a row's `now` or `before`, and `at` is a drive's place in the row.
function hasFewSamples(run, metric, at) {
  const { percentile } = data.metrics[metric];
  return percentile !== null && percentile >= run.enough[at];
}
const figureText = (run, metric, at) => valueText(metric, run.values[metric][at], hasFewSamples(run, metric, at));

// The figure as one number, if it is certain enough for a ratio.
function dependable(run, metric, at) {
  const value = run.values[metric][at];
  return value && !hasFewSamples(run, metric, at) && upper(value) <= data.rules.closeBounds * lower(value) ? upper(value) : null;
}

function median(numbers) {
  const sorted = Float64Array.from(numbers).sort();
  return sorted.length ? (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 : null;
}

const placesIn = (row) => row.subjects.map((_, at) => at);
const placesWith = (row, metric) => placesIn(row).filter((at) => row.now.values[metric][at] !== null);

function medianText(row, metric) {
  const places = placesWith(row, metric);
  const ends = [lower, upper].map((end) => median(places.map((at) => end(row.now.values[metric][at]))));
  const starred = 2 * places.filter((at) => hasFewSamples(row.now, metric, at)).length >= places.length;
  return valueText(metric, places.length ? ends : null, starred);
}

const badnessAt = (row, metric, at) =>
  row.now.values[metric][at] === null ? -Number.MAX_VALUE : data.metrics[metric].worsening * upper(row.now.values[metric][at]);
const worstPlace = (row, metric) =>
  placesIn(row).reduce((worst, at) => (badnessAt(row, metric, at) > badnessAt(row, metric, worst) ? at : worst));

// For each drive of the row, the median of its peers. Among a few, the drive itself is left out, as it is for outliers.
function peerMedians(row, metric) {
  row.peers ??= [...groupBy(placesIn(row), (at) => (subjects[row.subjects[at]].peerKey ??= JSON.stringify(subjects[row.subjects[at]].groups))).values()];
  row.medians ??= [];
  if (row.medians[metric]) return row.medians[metric];
  const [values, medians] = [placesIn(row).map((at) => dependable(row.now, metric, at)), row.subjects.map(() => null)];
  for (const peers of row.peers) {
    const known = peers.filter((at) => values[at]);
    const ofAll = known.length > data.rules.fewestPeers && median(known.map((at) => values[at]));
    for (const at of peers) medians[at] = ofAll || median(known.filter((other) => other !== at).map((other) => values[other]));
  }
  return (row.medians[metric] = medians);
}

function timesWorse(row, metric, at) {
  const [value, usual] = [dependable(row.now, metric, at), peerMedians(row, metric)[at]];
  return value && usual ? (data.metrics[metric].worsening > 0 ? value / usual : usual / value) : null;
}

// A cell that is tinted if the drive is clearly worse than its peers.
function figureCell(row, metric, at, ...below) {
  const [times, { clearlyWorse }] = [timesWorse(row, metric, at), data.metrics[metric]];
  const look = clearlyWorse && times >= clearlyWorse ? { style: tint("worse", 0.35), title: `${figures(times)} times worse than its peers` } : {};
  return html("td", look, html("span", { class: "figure" }, breakable(figureText(row.now, metric, at))), below);
}

const metricHeading = (metric) => data.metrics[metric].name + (data.metrics[metric].worsening > 0 ? " µs" : "");
const figuresKey = () =>
  quiet(`Latency in µs. * Fewer than ${data.rules.fewestBeyond} samples lie beyond it. a..b are bounds. An orange figure is clearly worse than the median of the drive's peers.`);
