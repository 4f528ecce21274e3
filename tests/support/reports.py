"""Reading parts of a report."""


def said(report):
    return " ".join([*report["reasons"], *report["warnings"], *(each["reason"] for each in report["hosts"]["missing"])])


def p99(row):
    low, high = row["bounds_ns"].get("p99", [row["latency_ns"]["p99"]] * 2)
    assert low == high
    return low
