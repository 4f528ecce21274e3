// Put the report together: the overview, the other views, and the search.
const VIEWS = { host: subjectView, q: searchView, list: listView, findings: findingsView, limit: limitView, point: pointView };
const [overview, view, search] = ["overview", "view", "search"].map((id) => document.getElementById(id));

function drawOverview() {
  const parts = {
    attention: attentionList,
    suites: data.suites.length && suiteCards,
    state: data.rounds.length && roundsChart,
    points: data.rows.length && pointCards,
    heat: data.rows.some((row) => row.subjects.length > 1) && heatMap,
    load: data.rows.length && loadCharts,
    hosts: data.drives.length && settings,
  };
  completeListings(data.listings);
  for (const [id, draw] of Object.entries(parts)) {
    if (draw) fill(document.getElementById(id), {}, [draw()]).hidden = false;
  }
  const sections = [...overview.querySelectorAll("section:not([hidden])")];
  fill(document.getElementById("contents"), {}, sections.map((section) => link({ section: section.id }, section.querySelector("h2").textContent)));
  document.getElementById("unscripted").remove();
}

function show(parts) {
  const kind = Object.keys(VIEWS).find((name) => name in parts && (name !== "q" || parts.q.trim()));
  if (document.activeElement !== search || parts.q !== printable(search.value)) search.value = parts.q ?? "";
  [overview.hidden, view.hidden] = [Boolean(kind), !kind];
  view.replaceChildren(html("div", {}, kind && (VIEWS[kind](parts) ?? heading("This report has no such view"))));
  if (kind) return null;
  if (document.getElementById("unscripted")) drawOverview();
  return document.getElementById(parts.section ?? "");
}

unpacked().then((content) => {
  loadSubjects(content);
  document.getElementById("bar").hidden = false;
  const go = route(show);
  // One search is one step in the browser's history, however many letters it has.
  search.oninput = () => go({ q: search.value }, "q" in currentView());
});
