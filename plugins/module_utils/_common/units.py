"""Sizes, durations and times as people read them."""

from __future__ import annotations

from datetime import datetime, timezone


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 0):.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def size(size_bytes: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB", "PB"):  # noqa: B007
        if size_bytes < 999.5:
            break
        size_bytes /= 1000
    return f"{size_bytes:.3g} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
