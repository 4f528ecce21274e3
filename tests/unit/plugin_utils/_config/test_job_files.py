import random
import re
from collections import Counter

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.jobfile import Engine, job_file
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.step import may_run, members_of, writes
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import continued
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.fio_options import ALIASES, OPTIONS
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.costs import estimate

from support.builders import matrix, plan, target
from support.fleets import CORES, OPTANE
from support.job_files import from_text
from support.paths import REPOSITORY
from support.refusals import refused


def names(work):
    return [[member["name"] for member in members_of(step)] for step in work.points]


def test_sections_keep_their_order_and_unlike_jobs_their_own_names(tmp_path):
    work = from_text(tmp_path, "[fill]|rw=write|[a b]|stonewall|rw=randread|[c]|rw=randwrite|[last]|wait_for_previous")
    assert names(work) == [["my.fill"], ["my.a_b", "my.c"], ["my.last"]]
    ordered = plan([target(OPTANE)], work, repeats=2)["steps"]
    assert [step["name"] for step in ordered][2:4] == ["my.last", "my.fill#2"]


def test_a_job_gets_fios_defaults_and_only_the_globals_above_it(tmp_path):
    first, second = from_text(tmp_path, "[a]|[global]|direct=1|bs=8k|[b]|stonewall").points
    wanted = {"rw": "read", "engine": "psync", "bs_bytes": 4096, "to_size": True, "options": {"direct": 0}}
    assert ({name: first["workload"][name] for name in wanted}, first["runtime_s"]) == (wanted, 0)
    assert (second["workload"]["bs_bytes"], "options" in second["workload"]) == (8192, False)


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    clean = from_text(tmp_path, "[a]|rw=randrw|rwmixread=70|bs=8192|direct=1|runtime=120|time_based=1").points
    text = "\ufeff; note\r\n [a] # first\r\nreadwrite = randrw\r\n\trwmixwrite=30;x\r\nblocksize=8KB\r\nbuffered=0"
    assert from_text(tmp_path, f"{text}\r\ntimeout=2m\r\ntime_based").points == clean


def test_a_file_with_only_a_global_section_is_one_job(tmp_path):
    assert names(from_text(tmp_path, "[global]|rw=randread")) == [["my.job"]]


@pytest.mark.parametrize("text", ["[global]|filesize=1m|[a]|filesize=4m", "[a]|size=8m|filesize=4m"])
def test_a_job_keeps_within_its_filesize(tmp_path, text):
    assert from_text(tmp_path, text).points[0]["workload"]["options"]["size"] == 4 * 2**20


def test_kib_is_a_thousand_as_in_fio(tmp_path):
    assert from_text(tmp_path, "[a]|bs=4KiB").points[0]["workload"]["bs_bytes"] == 4000


def test_includes_and_variables(tmp_path):
    (tmp_path / "shared.inc").write_text("ioengine=libaio\niodepth=${DEPTH}")
    work = from_text(tmp_path, "[global]|include shared.inc|filename=${DEV}|thread|[a]", given={"DEPTH": 8})
    assert work.points[0]["workload"]["depths"] == [8]
    assert work.remarks == [
        "my.fio: filename replaced by the selected drives",
        "my.fio: thread replaced by nvmefleet's choice of CPUs",
    ]


def test_one_file_with_two_sets_of_variables_gives_two_points(tmp_path):
    (tmp_path / "db.fio").write_text("[a]\nbs=${BS}")
    given = [{"path": str(tmp_path / "db.fio"), "vars": {"BS": size}} for size in ("4k", "8k")]
    assert names(matrix(fio_matrix_job_files=given)) == [["db-4k.a"], ["db-8k.a"]]


@pytest.mark.parametrize(("second", "depths"), [("/dev/nvme1n1", [1]), ("/dev/nvme0n1", [1, 1]), ("b.dat", [1, 1])])
def test_a_job_for_each_device_is_one_job_on_each_drive(tmp_path, second, depths):
    (step,) = from_text(tmp_path, f"[a]|filename=/dev/nvme0n1|[b]|filename={second}").points
    assert (step["workload"]["depths"], "beside" in step) == (depths, False)


def test_the_runtime_for_every_point_cuts_a_job_short_and_never_prolongs_it(tmp_path):
    text = "[a]|size=1g|[b]|stonewall|time_based|runtime=1h|ramp_time=30"
    steps = from_text(tmp_path, text, fio_matrix_runtime=5, fio_matrix_ramp=0).points
    found = [(step["runtime_s"], step["ramp_s"], "to_size" in step["workload"]) for step in steps]
    assert found == [(5, 0, True), (5, 0, False)]


def test_the_wear_of_a_job_follows_its_size_its_loops_and_its_rate(tmp_path):
    def written_bytes(text):
        return estimate(plan([target(OPTANE)], from_text(tmp_path, text)), CORES, {}, 0)["written_bytes"]

    assert written_bytes("[a]|rw=write|size=1g|loops=3|numjobs=2") == 6 * 2**30
    assert written_bytes("[r]|runtime=9|[a]|rw=write|rate=,1m|time_based|runtime=100") == 100 * 2**20
    assert written_bytes("[a]|rw=trim|direct=1") == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a]|rw=read|exec_prerun=id", "my.fio, line 3: exec_prerun is refused, because it runs a command"),
        ("[global]|read_iolog=/x|[a]", "line 2: read_iolog is refused, because it can open another path"),
        ("[a]|ioengine=external:/x.so", "is refused, because it loads code"),
        ("[a]|ioengine=mmap", "not for a plain drive"),
        ("[a]|continue_on_error=all", "would hide a drive's errors"),
        ("[a]|iodpeth=4", "does not know that option. Did you mean iodepth?"),
        ("[a]|bs=${BS}", "line 2: bs needs ${BS}"),
        ("[a]|size=$mb_memory*2", "Write the number itself"),
        ("[a]|rw=read:x", "is not a size"),
        ("[a]|verify=md5|direct=1", "verify is refused in a job that only reads"),
        ("[global]|rw=write|direct=1|[a]|verify=md5|[b]", "beside another job that writes"),
        ("[a]|rw=randrw|direct=1|verify=md5", "a job that only writes"),
        ("[a]|rw=randwrite|direct=1|verify=md5|norandommap", "Take norandommap out"),
        ("[a]|rw=write|direct=1|verify=md5|[b]|exitall", "or has exitall"),
        ("[a]|rate=1m|rate_min=2m", "rate_min is above rate"),
        ("[a]|io_submit_mode=offload", "often hangs"),
        ("[a]|[b]|bs=8k|[c]|wait_for=a", "must wait for all"),
        ("[a]|include my.fio", "my.fio includes itself"),
        ("[a]|include ../x.inc", "outside the job file's folder"),
        ("[a]|include /etc/passwd", "outside the job file's folder"),
        ("[a]|include none.inc", "line 2: none.inc cannot be read on the controller: No such file"),
        ("rw=read|[a]", "comes before the first section"),
        ("[global]|; rw=read", "has no job"),
        ("[a|rw=read", "not a section's title"),
        pytest.param("[a]" + "|; padding" * 200_000, "larger than 1 MB", id="large"),
        pytest.param("[a]|" * 501, "too large", id="many sections"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_the_reason(tmp_path, text, message):
    with refused(message):
        from_text(tmp_path, text)


def test_includes_that_multiply_are_refused(tmp_path):
    for level in range(9):
        (tmp_path / f"{level}.inc").write_text(f"include {level + 1}.inc\n" * 20)
    (tmp_path / "9.inc").touch()
    with refused("is too large"):
        from_text(tmp_path, "[a]|include 0.inc")


@pytest.mark.parametrize(
    ("options", "message"),
    [("offset=400g", "too small"), ("offset=100", "multiple of"), ("verify=md5|numjobs=2|offset_increment=1m", "each")],
)
def test_a_job_that_does_not_fit_the_drive_is_refused(tmp_path, options, message):
    with refused(message):
        plan([target(OPTANE)], from_text(tmp_path, f"[a]|rw=write|direct=1|{options}"))


def test_a_run_cannot_go_on_with_a_job_file_that_has_changed(tmp_path):
    first, same, other = (plan([target(OPTANE)], from_text(tmp_path, f"[a]|bs={bs}")) for bs in ("4k", 4096, "8k"))
    assert continued(first, same)["steps"] == first["steps"]
    with refused("A job file has changed"):
        continued(first, other)


def test_the_manual_lists_every_allowed_option():
    listed = set(re.findall(r"`(\w+)`", (REPOSITORY / "docs/workloads.md").read_text()))
    assert OPTIONS.keys() - listed == set()


GOOD = {
    "rw": ["read", "randread", "write", "randrw", "rw:4k", "trim", "randtrim", "trimwrite"],
    "readwrite": ["read", "randread", "randwrite"],
    "rwmixread": ["0", "50", "100"],
    "rwmixwrite": ["0", "100"],
    "verify": ["md5"],
    "fsync": ["1"],
    "end_fsync": ["1"],
    "direct": ["1"],
    "bssplit": ["4k/50:8k/50", ",8k/"],
    "size": ["1m", "10%"],
    "random_distribution": ["zipf:1.2", "zoned:50/5:50/95"],
    "stonewall": ["1"],
    "name": ["/etc/EVIL"],
    "description": ["EVIL"],
    "filename": ["/etc/EVIL", "${V}"],
    "directory": ["/etc/EVIL"],
    "write_lat_log": ["/etc/EVIL"],
}
HOSTILE = ["/etc/EVIL", "1\x0bexec_prerun=EVIL", "${V}", "4k,EVIL", "1:EVIL", "zipf:1:EVIL", "`EVIL`", "1 EVIL"]
DANGEROUS = ["exec_prerun", "write_iolog", "ioengine", "opendir", "verify_pattern", "trim_percentage", "create_only"]


def test_no_accepted_file_writes_without_consent_or_names_another_path(tmp_path):
    """Looks at the text that fio would get, and not at what the product says of it."""
    chance, seen = random.Random(20), Counter()

    def line():
        if chance.random() < 0.06:
            return f"{chance.choice([*OPTIONS, *ALIASES, *DANGEROUS])}={chance.choice(HOSTILE)}"
        name = chance.choice(list(GOOD))
        return f"{name}={chance.choice(GOOD[name])}"

    for _trial in range(1500):
        titles = ["global", *chance.choices(["a", "global", "EVIL=1", "../EVIL"], k=chance.randint(0, 2)), "z"]
        text = "|".join(f"[{title}]|" + "|".join(line() for _line in range(chance.randint(0, 4))) for title in titles)
        try:
            work = from_text(tmp_path, text, given={"V": "1\nfilename=/etc/EVIL"})
            steps = plan([target(OPTANE)], work)["steps"]
        except BenchError:
            seen["refused"] += 1
            continue
        for step in steps:
            given = job_file(step, OPTANE, "DRIVE", [Engine("psync")] * len(members_of(step)), [0])
            options = [each.split("=") for each in given.splitlines() if not re.fullmatch(r"\[(global|job\d+)]", each)]
            assert "EVIL" not in given and "/" not in step["name"]
            assert all(re.fullmatch(r"[\w.,:/-]+", value) for _name, value in options)
            assert [value for name, value in options if name in ("filename", "directory")] == ["DRIVE"]
            changes = any(
                (name == "rw" and value.split(":")[0] not in ("read", "randread"))
                or name in ("verify", "fsync", "end_fsync")
                for name, value in options
            )
            assert (may_run(step, target(OPTANE, erase=False)), writes(step)) == (not changes, changes)
            seen[changes] += 1
    assert min(seen[kind] for kind in ("refused", True, False)) > 200
