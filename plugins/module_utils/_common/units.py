"""Sizes, durations and times as people read them."""

from __future__ import annotations

from datetime import datetime, timezone

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def now() -> str:
    return datetime.now(timezone.utc).strftime(TIME_FORMAT)


def time_text(timestamp: float) -> str:
    """A time as now() gives it. One from a damaged file is kept within the years that have four digits."""
    return datetime.fromtimestamp(min(max(timestamp, 0), 4e9), timezone.utc).strftime(TIME_FORMAT)


def timestamp_of(moment: str) -> float:
    return datetime.strptime(moment, TIME_FORMAT).replace(tzinfo=timezone.utc).timestamp()


def seconds_since(moment: str) -> float:
    """The time that has passed since now() gave this."""
    return datetime.now(timezone.utc).timestamp() - timestamp_of(moment)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 0):.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        days, hours = divmod(round(seconds / 3600), 24)
        return f"{days} days {hours} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def is_wide(least_s: float, most_s: float) -> bool:
    """Whether the two ends of an estimate are too far apart for one figure to stand for both."""
    return most_s > 1.1 * least_s + 60


def duration_range(least_s: float, most_s: float) -> str:
    return f"about {duration(least_s)}" + (f" to {duration(most_s)}" if is_wide(least_s, most_s) else "")


def size(size_bytes: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB", "PB"):  # noqa: B007
        if size_bytes < 999.5:
            break
        size_bytes /= 1000
    return f"{size_bytes:.3g} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
