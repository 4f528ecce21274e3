"""report.html: one file that needs no network. The verdict and the start of each table are plain HTML."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._model.certainty import FEWEST_BEYOND
from .._analysis.checks import by_limit
from .._analysis.outliers import FEWEST_PEERS
from .._analysis.report import Report
from .._common.text import printable
from .._stats.distribution import MIDPOINTS_NS
from .._stats.figures import CLOSE
from .charts import chart_data
from .comparison_text import COMPARISON_KEY
from .ladder_text import LADDER_KEY, ladder_remarks
from .listings import lines
from .page_drives import drive_data
from .page_figures import metric_data
from .page_lines import counts, line_listings
from .page_subjects import Subjects
from .page_tables import comparison_tables, fleet_tables, ladder_listings, limit_table, overhead_listings
from .suite_text import OVERHEAD_KEY
from .templates import PARTS, scripted, style, template

SCRIPTS = (
    *PARTS,
    "subjects.js",
    "figures.js",
    "lists.js",
    "drive.js",
    "points.js",
    "suites.js",
    "fleet.js",
    "report.js",
)


def render(report: Report) -> Iterator[str]:
    summary, ladder = report.summary, report.summary["ladder"]
    subjects, limits = Subjects(summary), by_limit(summary["checks"])
    counted = counts(summary, subjects)
    listings = {
        **{name: [listing] for name, listing in line_listings(report, subjects).items()},
        "limits": [limit_table(limits)],
        "comparisons": comparison_tables(report, subjects),
        "ladder": [*ladder_listings(ladder), lines("remarks", ladder_remarks(ladder))] if ladder else [],
        "overheads": overhead_listings(summary),
        "fleet": fleet_tables(report),
    }
    listings = {name: [listing for listing in own if listing.rows] for name, own in listings.items()}
    data = {
        "listings": listings,
        "metrics": metric_data(),
        "rules": {
            "lastBinNs": MIDPOINTS_NS[-1],
            "closeBounds": CLOSE,
            "fewestPeers": FEWEST_PEERS,
            "fewestBeyond": FEWEST_BEYOND,
        },
        **chart_data(report, subjects),
        **drive_data(report, limits, subjects),
        # These come last, because everything above may add to them.
        "lists": subjects.lists,
        "subjects": [[name and printable(name) for name in subject] for subject in subjects.numbers],
    }
    yield from template("report.html.j2").generate(
        report=summary,
        counts=counted,
        listings=listings,
        comparison_key=COMPARISON_KEY,
        ladder_key=LADDER_KEY,
        overhead_key=OVERHEAD_KEY,
        fewest_beyond=FEWEST_BEYOND,
        style=style("page.css") + style("report.css"),
        **scripted(SCRIPTS, data),
    )
