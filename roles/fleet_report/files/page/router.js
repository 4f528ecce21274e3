// The view is kept in the URL, as in #host=a&drive=b, so that it can be sent to someone and the back button works.
const address = (parts) =>
  `#${Object.entries(parts).map(([name, value]) => `${name}=${encodeURIComponent(printable(String(value)))}`).join("&")}`;
const link = (parts, ...children) => html("a", { href: address(parts) }, children);
// A count that opens a view. That view's main list has exactly so many items.
const countLink = (parts, count, text = whole(count)) => html("a", { href: address(parts), "data-count": count }, text);

function currentView() {
  const decoded = (text) => {
    try {
      return decodeURIComponent(text);
    } catch {
      return text; // Someone typed a name with a % in it.
    }
  };
  const pairs = location.hash.slice(1).split("&").filter(Boolean).map((pair) => pair.split("="));
  return Object.fromEntries(pairs.map(([name, ...value]) => [name, decoded(value.join("="))]));
}

// Calls show(view) now and whenever the URL changes. show may return an element to scroll to. Afterwards the body's
// data-view is the URL's fragment. Returns go(parts, replaces), which opens a view.
function route(show) {
  const update = () => {
    const target = show(currentView());
    if (target && history.state === null) target.scrollIntoView();
    else scrollTo(0, history.state ?? 0);
    document.body.dataset.view = location.hash;
  };
  const keepPlace = () => history.replaceState(scrollY, "");
  history.scrollRestoration = "manual";
  addEventListener("click", (event) => event.target.closest("a") && keepPlace());
  addEventListener("hashchange", update);
  update();
  return (parts, replaces) => {
    keepPlace();
    history[replaces ? "replaceState" : "pushState"](null, "", address(parts));
    update();
  };
}
