"""A browser for our pages, and what the tests ask of any of them. Nothing here waits for a length of time."""

from __future__ import annotations

import csv
import io
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Locator, Page, Playwright, sync_playwright

PATIENCE_MS = 300_000  # Only a fault takes so long, however busy the machine is.
LAYOUTS = {"phone": ("screen", 390), "desktop": ("screen", 1280), "A4": ("print", 703)}  # 210 mm less the margins.

# A change of the size or the medium reaches the page's listeners before the next frame is drawn.
NEXT_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
DRAWN = """new Promise(done => {
  const check = () => document.body.dataset.view === location.hash && done();
  new MutationObserver(check).observe(document.body, { attributes: true });
  check();
})"""
CLIPPED = r"""leastFont => {
  const faults = [], width = document.documentElement.clientWidth, range = document.createRange();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  if (document.documentElement.scrollWidth > width) faults.push("the page is wider than the window");
  for (const each of document.querySelectorAll(".wide")) {
    if (each.scrollWidth > each.clientWidth + 1) faults.push(`a table is too wide: ${each.textContent.slice(0, 60)}`);
  }
  while (texts.nextNode()) {
    const text = texts.currentNode, parent = text.parentElement;
    range.selectNodeContents(text);
    const box = range.getBoundingClientRect();
    if (!box.width || !text.data.trim()) continue;
    const frame = (parent.closest("td, th, figure") ?? document.body).getBoundingClientRect();
    if (box.left < frame.left - 1 || box.right > Math.min(frame.right, width) + 1) faults.push(`cut off: ${text.data}`);
    const isSplit = range.getClientRects().length > 1 && /^[\d,.]+\*?$/.test(text.data);
    if (isSplit && parent.closest(".number")) faults.push(`a number is split: ${text.data}`);
    const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
    if (size < leastFont) faults.push(`too small to read: ${text.data}`);
  }
  return faults;
}"""


def launch(playwright: Playwright) -> Browser:
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet, timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser: Browser) -> Iterator[Callable[..., Page]]:
    """Open a file at a view. Any request for something else is a fault, as is any error of the page's."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True)
    context.set_default_timeout(PATIENCE_MS)
    faults: list[object] = []

    def open_(path: Path, view: str = "") -> Page:
        page = context.new_page()
        page.on("pageerror", lambda error: (faults.append(error.stack), page.close()))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
        page.goto(path.as_uri() + view)
        drawn(page)
        assert not page.locator("svg [d*=NaN], svg [cx*=NaN], svg [cy=NaN]").count()
        return page

    yield open_
    context.close()
    assert faults == []


def drawn(page: Page) -> None:
    """Wait until the page shows the view that its URL names."""
    page.evaluate(DRAWN)


def visit(page: Page, view: str) -> None:
    page.evaluate("view => { location.hash = view; }", view)
    drawn(page)


def lay_out(page: Page, layout: str) -> None:
    media, width = LAYOUTS[layout]
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(media=media)
    page.evaluate(NEXT_FRAMES)


def clipped(page: Page) -> list[str]:
    """List what is cut off, split or too small to read in the current view, on a phone, a desktop and A4."""
    faults = []
    for layout in ("phone", "A4", "desktop"):
        lay_out(page, layout)
        faults += [f"{layout}: {fault}" for fault in page.evaluate(CLIPPED, 7 if layout == "A4" else 11)]
    return faults


def saved(listed: Locator) -> list[dict[str, str]]:
    """Save a list as CSV, and return its lines."""
    with listed.page.expect_download() as download:
        listed.get_by_role("button", name="Save as CSV").click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
