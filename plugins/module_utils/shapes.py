"""The plan and the record: the plain data that passes between controller and host. See docs/report.md."""

from __future__ import annotations

from typing import Any, TypedDict

PLAN_FORMAT = 1
RECORD_FORMAT = 1

# Notes on skipped steps.
NO_CONSENT = "no consent to write"
DEADLINE = "the deadline came"
DISTURBED = "other playbooks of ours kept visiting the host"
STOPPED = "stopped by stop.yml"


class Core(TypedDict):
    cpu: int
    node: int


class Drive(TypedDict):
    id: str  # The serial; else the WWID; else the path: the first that is unique on the host.
    kind: str  # nvme, block or file
    path: str
    serial: str
    wwid: str
    model: str
    firmware: str
    size_bytes: int
    sector_bytes: int
    anchor: str  # What identifies a device that has neither serial nor WWID.
    controllers: list[str]
    queues: list[str]  # The disks that own the queues: hidden nvmeXcYnZ ones under multipath.
    transport: str
    pci_address: str
    pci_id: str
    link: dict[str, float | None]
    numa_node: int | None
    behind: str


class Target(TypedDict):
    """A drive, and what may be done to it."""

    drive: Drive
    erase: bool
    erase_signatures: bool
    in_use: list[str]  # Its users, if it is read in spite of them.
    holds: list[str]  # Its data at rest, for the user to see.


class Workload(TypedDict):
    rw: str
    bs_bytes: int
    depths: list[int]  # One for each job.
    read_percent: int
    engine: str | None  # None: the host chooses.
    poll: bool
    rate_bytes_per_s: int | None
    rate_iops: int | None


class Step(TypedDict):
    name: str
    kind: str  # discard and fill precondition; layout only gives a scratch file its blocks; point measures.
    drives: list[str]
    workload: Workload
    ramp_s: float
    runtime_s: float


class Outcome(TypedDict):
    """Where a tuning setting stands."""

    name: str
    wanted: str
    state: str
    detail: str


class Plan(TypedDict):
    format: int
    run_id: str
    inputs: dict[str, Any]  # What the user asked for; a later call under this run id must ask the same.
    fio: str
    settle_s: float
    targets: list[Target]
    left_out: list[dict[str, str]]
    steps: list[Step]
    settings: list[Outcome]


class Latencies(TypedDict):
    """A packed histogram."""

    count: int
    min_ns: int
    max_ns: int
    total_ns: int
    first_bin: int
    bins: str


class Summary(TypedDict):
    """What a source without a histogram says of one job's latencies."""

    count: int
    min_ns: int
    max_ns: int
    max_rounding_ns: int  # How much higher the true maximum may be.
    total_ns: int
    known: list[list[float]]  # Each a percentage, from 0 to 100, and the least and most ns that its figure stands for.


class _Direction(TypedDict):
    iops: float
    bytes_per_s: int
    latency: Latencies | None
    series: dict[str, str]  # Packed, one value a second: iops and mean_ns.


class Direction(_Direction, total=False):
    summaries: list[Summary]


class Measurement(TypedDict):
    workload: Workload
    engine: str
    completion: str
    latency_kind: str
    preconditioned: bool
    runtime_s: float
    cpus: list[int]
    cpu_limited: bool
    cpu_percent: float
    interrupts_per_io: float | None
    governor: list[str]  # Before and after.
    directions: dict[str, Direction]


class StepResult(TypedDict):
    name: str
    kind: str
    status: str  # done, failed or skipped
    note: str
    finished: str | None
    measurement: Measurement | None


class DriveRecord(TypedDict):
    drive: Drive
    in_use: list[str]
    smart_before: dict[str, int] | None
    smart_after: dict[str, int] | None
    steps: list[StepResult]


class Record(TypedDict):
    format: int
    host: str
    run_id: str
    system: dict[str, Any]
    settings: list[Outcome]
    left_out: list[dict[str, str]]
    drives: list[DriveRecord]


def writes(step: Step) -> bool:
    return step["workload"]["read_percent"] < 100


def preconditions(step: Step | StepResult) -> bool:
    return step["kind"] in ("discard", "fill")


def may_run(step: Step, target: Target) -> bool:
    return target["drive"]["id"] in step["drives"] and (target["erase"] or not writes(step))
