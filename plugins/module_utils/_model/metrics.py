"""The names of the figures that a point gives."""

from __future__ import annotations

from typing import Literal

DirectionName = Literal["read", "write", "trim", "sync", "all"]
Percentile = Literal["p50_ns", "p90_ns", "p99_ns", "p99.9_ns", "p99.99_ns", "p99.999_ns", "p99.9999_ns", "p99.99999_ns"]
Metric = Literal["iops", "bytes_per_s", "mean_ns", "max_ns", Percentile]
Charted = Literal[Metric, "cpu_percent"]
