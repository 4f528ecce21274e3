"""Each drive's figures for the page, column by column, and rounded as the page shows them so that they pack well."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Sequence

from ...module_utils._model.certainty import FEWEST_BEYOND
from ...module_utils._model.histogram import rank_of
from ...module_utils._model.metrics import Metric
from .._analysis.baseline import EarlierFigures
from .._analysis.outliers import least_ratio
from .._analysis.rows import Row
from .._stats.distribution import MIDPOINTS_NS
from .._stats.figures import PERCENT, Figures, FiguresEntry, LatencyName, label, microseconds, worsening
from .page_subjects import Subjects
from .row_text import has_few_samples, latency_cell

LATENCIES: tuple[LatencyName, ...] = ("mean", "p50", "p99", "p99.9", "p99.99", "p99.999", "max")
PERCENTILES: tuple[Metric, ...] = ("p50_ns", "p99_ns", "p99.9_ns", "p99.99_ns", "p99.999_ns")
METRICS: tuple[Metric, ...] = ("iops", "mean_ns", *PERCENTILES, "max_ns")

Value = int | list[int] | None  # A figure, or its two bounds.


def latency_cells(figures: FiguresEntry) -> list[str]:
    return [latency_cell(figures, name) + "*" * has_few_samples(figures, name) for name in LATENCIES]


def metric_data() -> list[dict[str, object]]:
    return [
        {
            "name": label(metric),
            "worsening": worsening(metric),
            "percentile": PERCENTILES.index(metric) if metric in PERCENTILES else None,
            # One slow I/O sets the maximum, so no ratio of two maxima stands out.
            "clearlyWorse": None if metric == "max_ns" else least_ratio(metric),
        }
        for metric in METRICS
    ]


def drive_figures(row: Row, earlier: EarlierFigures, subjects: Subjects) -> dict[str, object]:
    results = row.pool.results
    before = [earlier.get(id(result)) for result in results]
    return {
        "subjects": [subjects.number(result.host, result.drive) for result in results],
        "now": _columns([result.figures for result in results]),
        "before": _columns(before) if any(before) else None,
    }


def _columns(drives: Sequence[Figures | None]) -> dict[str, object]:
    """Return each metric's values, and for each drive how many of the percentiles have enough samples."""
    fewest = _fewest_ios()
    rates = [figures and round(figures.iops) for figures in drives]
    latencies = [[figures and _latency(figures.bounds(metric)) for figures in drives] for metric in METRICS[1:]]
    return {
        "values": [rates, *latencies],
        "enough": [bisect.bisect(fewest, each.ios if each else 0) for each in drives],
    }


@functools.cache
def _fewest_ios() -> list[int]:
    """Return for each percentile the number of I/Os from which enough of them lie beyond it."""

    def beyond(percent: float, ios: int) -> int:
        return ios - rank_of(percent, ios)

    keys = (functools.partial(beyond, PERCENT[metric]) for metric in PERCENTILES)
    return [bisect.bisect_left(range(10**9), FEWEST_BEYOND, key=key) for key in keys]


@functools.lru_cache(maxsize=2**12)
def _latency(bounds: tuple[float, float] | None) -> Value:
    if bounds is None:
        return None
    low, high = (round(end if end >= MIDPOINTS_NS[-1] else 1000 * float(microseconds(end))) for end in bounds)
    return low if low == high else [low, high]
