"""Hold a check that has passed to what else another tool's file shows, or cannot show."""

from __future__ import annotations

from collections.abc import Sequence

from .._config.criteria import Limit
from .._stats.figures import PERCENT, shown
from .drive_result import DriveResult
from .report_format import FAIL, PASS, UNDECIDED, CheckOutcome

SUBMISSION_MARGIN = 10  # Times its mean. The file has no percentiles of submission that could be added.


def with_doubts(limit: Limit, outcome: CheckOutcome, results: Sequence[DriveResult]) -> CheckOutcome:
    if outcome["result"] == FAIL or not outcome["bounds"]:
        return outcome
    if not limit["metric"].endswith("_ns"):
        doubt = max(result.rate_doubt for result in results)
        return {**outcome, "result": UNDECIDED, "reason": doubt} if doubt else outcome
    totals = [(result.total_latency, result.figures) for result in results if result.total_latency]
    ios = sum(figures.ios for _total, figures in totals)
    if limit["max"] is None or len(totals) < len(results) or not ios:
        return outcome
    least_ns, most_ns = min(total[0] for total, _figures in totals), max(total[2] for total, _figures in totals)
    mean_ns = sum(total[1] * figures.ios for total, figures in totals) / ios
    submission_ns = mean_ns - sum((figures.mean_ns or 0) * figures.ios for _total, figures in totals) / ios
    if limit["metric"] in PERCENT:
        # The I/Os beyond the percentile take the maximum at worst, and the others must make up the rest of the mean.
        share = PERCENT[limit["metric"]] / 100
        certain_ns = max(least_ns, (mean_ns - (1 - share) * most_ns) / share)
        possible_ns = min(outcome["bounds"][1] + SUBMISSION_MARGIN * submission_ns, most_ns)
    else:
        certain_ns = possible_ns = mean_ns if limit["metric"] == "mean_ns" else most_ns
    if certain_ns > limit["max"]:
        bounds = [certain_ns, most_ns if limit["metric"] in PERCENT else certain_ns]
        return {
            "bounds": bounds,
            "interval": None,
            "result": FAIL,
            "reason": "judged on total latency, with submission",
        }
    if outcome["result"] == PASS and possible_ns > limit["max"]:
        reason = f"met by completion latency, but submission adds {shown('mean_ns', submission_ns)} on average"
        return {**outcome, "result": UNDECIDED, "reason": reason}
    return outcome
