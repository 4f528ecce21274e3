"""Prometheus's text format. All our metrics are gauges, and their names begin with nvmefleet_."""

from __future__ import annotations

from functools import lru_cache
from typing import Iterable, Mapping, Tuple

Sample = Tuple[str, Mapping[str, object], float]  # A metric's name, its labels and its value.


@lru_cache(maxsize=2**16)
def labels_text(**labels: object) -> str:
    def escaped(value: object) -> str:
        text = "".join(letter if letter.isprintable() else "?" for letter in " ".join(str(value).splitlines()))
        return text.replace("\\", "\\\\").replace('"', '\\"')

    return ",".join(f'{name}="{escaped(value)}"' for name, value in labels.items())


def header(name: str, meaning: str) -> str:
    return f"# HELP nvmefleet_{name} {meaning}\n# TYPE nvmefleet_{name} gauge\n"


def metrics_text(meanings: Mapping[str, str], samples: Iterable[Sample]) -> str:
    """The samples, by metric in the order of `meanings`. Of two with the same labels, the later counts."""
    values: dict[str, dict[str, float]] = {name: {} for name in meanings}
    for name, labels, value in samples:
        values[name][f"{{{labels_text(**labels)}}}" if labels else ""] = value
    return "".join(
        header(name, meanings[name]) + "".join(f"nvmefleet_{name}{text} {value:.12g}\n" for text, value in own.items())
        for name, own in values.items()
        if own
    )
