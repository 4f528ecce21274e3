"""The plan and the record: the plain data that passes between controller and host. See docs/report.md."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

from .step_codes import SKIP_NOTES, SkipCode, StepCode

PLAN_FORMAT = 2
RECORD_FORMAT = 2

SPDK, DISKSPD, PMBENCH, MMAP = "spdk", "diskspd", "pmbench", "mmap"  # Engines. The last two measure paging.

FOREIGN_MODEL = "unknown model"  # Other tools' files do not say.
FINISHED = ("done", "unsupported")  # A step with one of these statuses is not run again.

DriveKind = Literal["nvme", "block", "file", "memory", "foreign"]  # Paging points measure memory.
SettingState = Literal["active", "pending reboot", "unsupported", "failed", "would change", "not set"]
Status = Literal["done", "failed", "skipped", "unsupported"]
Completion = Literal["polled", "hybrid", "interrupt", "unknown"]
LatencyKind = Literal["total", "completion", "access", "none"]
DirectionName = Literal["read", "write", "trim", "all"]
Percentile = Literal["p50_ns", "p90_ns", "p99_ns", "p99.9_ns", "p99.99_ns", "p99.999_ns", "p99.9999_ns", "p99.99999_ns"]
Metric = Literal["iops", "bytes_per_s", "mean_ns", "max_ns", Percentile]
Charted = Literal[Metric, "cpu_percent"]


class Core(TypedDict):
    cpu: int
    node: int


class _Drive(TypedDict):
    id: str  # The serial; else the WWID; else the path: the first that is unique on the host.
    kind: DriveKind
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


class Drive(_Drive, total=False):
    driver: str  # On Windows.


class Target(TypedDict):
    """A drive, and what may be done to it."""

    drive: Drive
    erase: bool
    erase_signatures: bool
    in_use: list[str]  # Its users, if it is read in spite of them.
    holds: list[str]  # Its data at rest, for the user to see.
    state: str  # The method of an earlier run's preconditioning, if the drive is still in that state.


class _Workload(TypedDict):
    rw: str
    bs_bytes: int
    depths: list[int]  # One for each job.
    read_percent: int
    engine: str | None  # None: the host chooses.
    poll: bool
    rate_bytes_per_s: int | None
    rate_iops: int | None


class Workload(_Workload, total=False):
    hybrid: bool  # Sleep for part of each I/O, and then poll.
    fill_percent: int  # The drive is filled this far for it.
    writers: int  # Jobs at depth 1 that write meanwhile, in the same pattern. Their latency is not recorded.
    writer_bytes_per_s: int  # Each.
    bursts: int  # It reads in this many bursts, and its runtime is that of the pauses.
    burst_bytes: int


class _Step(TypedDict):
    name: str  # A point's; then @ and its rung in a ladder; then # and its number, if it is a repeat.
    kind: str  # format, discard, fill and round precondition; layout gives a scratch file its blocks; point measures.
    drives: list[str]
    workload: Workload
    ramp_s: float
    runtime_s: float
    stage: int  # The fill level that it needs or makes; 0 for the run's own preconditioning. They run in this order.
    span_percent: int  # How much of the drive it covers, from the start.
    strict: bool  # If the host cannot do exactly this, it is unsupported.
    optional: bool  # Only searches want it.
    unlikely: bool  # Searches usually end before it, so estimates leave it out.
    rung: str


class Step(_Step, total=False):
    names_hipri: bool  # It gives hipri itself. A plain point at depth 1 only prefers to poll.


class Search(TypedDict):
    """Steps that run in order until a rule says that it is enough."""

    rule: str
    steps: list[str]


class Curve(TypedDict):
    """Points that differ in one thing."""

    name: str
    points: list[str]
    xs: list[int]


class Suite(TypedDict):
    name: str
    x: str
    y: list[Charted]
    stop_early: bool
    curves: list[Curve]


class Outcome(TypedDict):
    """Where a tuning setting stands."""

    name: str
    wanted: str
    state: SettingState
    detail: str


class Rung(TypedDict):
    name: str
    settings: list[Outcome]


class Paging(TypedDict):
    allowed_bytes: int | None  # None: the host chooses.
    pmbench: str | None
    memory_drive: bool  # Intel Memory Drive Technology pages, out of the kernel's sight.


class Spdk(TypedDict):
    path: str
    tool: str


class _Plan(TypedDict):
    format: int
    run_id: str
    inputs: dict[str, Any]  # For each role, its variables under "given". A later call must ask for the same.
    fio: str
    paging: Paging | None
    spdk: Spdk | None
    settle_s: float
    targets: list[Target]
    left_out: list[dict[str, str]]
    steps: list[Step]
    searches: list[Search]
    suites: list[Suite]
    methods: dict[str, str]  # Each drive's preconditioning.
    kept: list[str]  # Drives that are still in that state, and so have no steps for it.
    most_drive_writes: float
    power_on: str  # What to do about Optane's first three hours.
    settings: list[Outcome]
    ladder: list[Rung]
    rung: str  # The one to run now.


class Plan(_Plan, total=False):
    judged_by: dict[str, Any]  # The user's limits and their kin, for a controller that attaches without the folder.


class Latencies(TypedDict):
    """A packed histogram."""

    count: int
    min_ns: int
    max_ns: int
    total_ns: int
    first_bin: int
    bins: str


class _Summary(TypedDict):
    count: int
    min_ns: int
    max_ns: int
    max_rounding_ns: int  # How much higher the true maximum may be.
    total_ns: int
    known: list[list[float]]  # Each a percentage, from 0 to 100, and the least and most ns that its figure stands for.


class Summary(_Summary, total=False):
    """What a source without fio's histogram says of one job's latencies."""

    bins: str  # A histogram with edges of its own, packed: each bin's least ns, most ns and count.
    half_step_ns: int  # Each figure was rounded to the nearest step, and so may be this much lower or higher.


class _Direction(TypedDict):
    iops: float
    bytes_per_s: int
    latency: Latencies | None
    series: dict[str, str]  # Packed, one value a second: iops and mean_ns.


class Direction(_Direction, total=False):
    summaries: list[Summary]


class _Measurement(TypedDict):
    workload: Workload
    engine: str
    completion: Completion
    latency_kind: LatencyKind
    preconditioned: bool
    runtime_s: float
    cpus: list[int]
    cpu_limited: bool
    cpu_percent: float
    interrupts_per_io: float | None
    governor: list[str]  # Before and after.
    directions: dict[DirectionName, Direction]


class Measurement(_Measurement, total=False):
    writers_bytes_per_s: int  # What they reached together.
    bursts_ns: list[int]
    swap_ins: int


class _StepResult(TypedDict):
    name: str
    kind: str
    status: Status
    code: StepCode
    note: str
    finished: str | None
    measurement: Measurement | None


class StepResult(_StepResult, total=False):
    written_bytes: int
    plain_name: str  # A foreign point's, before options were added to tell it from another.
    options: str  # Those of its options that shape it.


class DriveRecord(TypedDict):
    drive: Drive
    in_use: list[str]
    smart_before: dict[str, int] | None
    smart_after: dict[str, int] | None
    steps: list[StepResult]


class _Record(TypedDict):
    format: int
    host: str
    run_id: str
    system: dict[str, Any]
    settings: list[Outcome]
    left_out: list[dict[str, str]]
    drives: list[DriveRecord]


class Record(_Record, total=False):
    machine: str  # The same for two inventory names of one machine.
    suites: list[Suite]
    ladder: list[Rung]


def new_step(name: str, kind: str, workload: Workload, runtime_s: float = 0) -> Step:
    return {
        "name": name,
        "kind": kind,
        "drives": [],
        "workload": workload,
        "ramp_s": 0,
        "runtime_s": runtime_s,
        "stage": 0,
        "span_percent": 100,
        "strict": False,
        "optional": False,
        "unlikely": False,
        "rung": "",
    }


def plain_workload(rw: str, bs_bytes: int, depths: list[int], engine: str | None = None) -> Workload:
    return {
        "rw": rw,
        "bs_bytes": bs_bytes,
        "depths": depths,
        "read_percent": 100 if rw.endswith("read") else 0,
        "engine": engine,
        "poll": False,
        "rate_bytes_per_s": None,
        "rate_iops": None,
    }


def runner_died(cause: str | None) -> str:
    return f"the runner died ({cause or 'it was killed, or the host went down'})"


def new_result(
    step: Step, status: Status, note: str, finished: str | None = None, code: StepCode | None = None
) -> StepResult:
    return {
        "name": without_repeat(step),
        "kind": step["kind"],
        "status": status,
        "code": code or status,
        "note": note,
        "finished": finished,
        "measurement": None,
    }


def skipped_result(step: Step, code: SkipCode, finished: str | None = None) -> StepResult:
    return new_result(step, "skipped", SKIP_NOTES[code], finished, code)


def without_repeat(step: Step) -> str:
    return step["name"].partition("#")[0]


def writes(step: Step) -> bool:
    return step["workload"]["read_percent"] < 100 or "writers" in step["workload"]


def pages(step: Step) -> bool:
    return step["workload"]["engine"] in (MMAP, PMBENCH)


def uses_spdk(step: Step) -> bool:
    return step["workload"]["engine"] == SPDK


def needs_consent(step: Step) -> bool:
    return writes(step) or uses_spdk(step) or bool(step["stage"])


def is_device(drive: Drive) -> bool:
    """Not something that we make, and that goes with the runner."""
    return drive["kind"] not in ("file", "memory")


def job_count(step: Step) -> int:
    return len(step["workload"]["depths"]) + step["workload"].get("writers", 0)


def span_bytes(step: Step, drive: Drive) -> int:
    share = step["span_percent"]
    return drive["size_bytes"] if share == 100 else drive["size_bytes"] * share // 100 // 4096 * 4096


def with_ramp(step: Step) -> float:
    """From what fio counts, which leaves out the ramp, to what the drive saw."""
    return 1 + step["ramp_s"] / (step["runtime_s"] or 1)


def burst_blocks(workload: Workload) -> int:
    return -(-workload.get("burst_bytes", 0) // workload["bs_bytes"])


def preconditions(step: Step | StepResult) -> bool:
    return step["kind"] in ("format", "discard", "fill", "round")


def may_run(step: Step, target: Target) -> bool:
    return target["drive"]["id"] in step["drives"] and (target["erase"] or not needs_consent(step))
