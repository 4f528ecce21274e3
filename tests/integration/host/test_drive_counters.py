"""What the runner makes of a drive's interrupt counts and its OCP log, with real fio."""

import json
from types import SimpleNamespace

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common import process as processes
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives import guard, ocp
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.interrupt_counter import Raised
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio import fio_process, trial
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.completion import CROWDED, UNCOUNTABLE
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.fio_process import RESET
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.jobfile import job_file
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System

from support.builders import loop_target, plan, points
from support.nvme_logs import Controller
from support.running import run_last_step, step_folder

SHORT = {"fio_matrix_runtime": 0.3}


def pose_as_nvme(monkeypatch):
    find_again, nvme = guard.find_again, {"transport": "pcie", "controllers": ["no-controller"]}
    monkeypatch.setattr(guard, "find_again", lambda *arguments: {**find_again(*arguments), **nvme})


@pytest.fixture
def counted(store, loop, monkeypatch):
    """Runs a point on a loop device that may poll. Its counter gives `rising` in the trial, and then `later`."""

    def run_point(point, later, rising=10**9, polling=0):
        def counter(_system, _drive):
            def raised():
                if step_folder(store, "p").exists():
                    return later
                return Raised(polling if asked[-1].hipri else rising)

            return SimpleNamespace(raised=raised)

        def job_without_polling(step, drive, name, engines, cpus):
            asked.extend(engines)
            return job_file(step, drive, name, [engine._replace(hipri=False) for engine in engines], cpus)

        asked = []
        monkeypatch.setattr(fio_process, "InterruptCounter", counter)
        monkeypatch.setattr(fio_process, "job_file", job_without_polling)
        monkeypatch.setattr(trial, "has_poll_queues", lambda *_arguments: True)
        pose_as_nvme(monkeypatch)
        the_plan = plan([loop_target(loop)], points({"name": "p", "rw": "write", "runtime": 0.3, **point}))
        return run_last_step(System(), store, the_plan), asked[-1].hipri

    return run_point


MUST_POLL = {"ioengine": "pvsync2", "hipri": True, "strict": True}


@pytest.mark.parametrize(
    ("point", "later", "rising", "mode", "note"),
    [
        ({}, Raised(0), 10**9, "polled", ""),
        ({}, Raised(0), 0, "unknown", UNCOUNTABLE),
        ({}, Raised(None, reset=True), 10**9, "unknown", RESET.format(point="p")),
        (MUST_POLL, Raised(10**9, by_others=10**9), 10**9, "unknown", CROWDED),
    ],
)
def test_a_point_is_called_polled_only_on_evidence_but_polls_without_it(counted, point, later, rising, mode, note):
    result, polled = counted(point, later, rising)
    measured = result["measurement"]
    assert (polled, measured["completion"], measured["interrupts_per_io"]) == (True, mode, None if note else 0)
    assert note in result["note"]
    assert result["code"] == ("controller_reset" if later.reset else "done")


@pytest.mark.parametrize(
    ("later", "in_the_trial", "status", "note"),
    [
        (Raised(10**9), {}, "unsupported", "completion mode was interrupt"),
        (Raised(None, reset=True), {}, "failed", "controller reset"),
        (None, {"rising": 0}, "unsupported", UNCOUNTABLE),
        (None, {"polling": 10**9}, "unsupported", "still raises interrupts"),
    ],
)
def test_a_point_that_must_poll_and_may_not_have_gets_no_figures(counted, later, in_the_trial, status, note):
    result, _polled = counted(MUST_POLL, later, **in_the_trial)
    assert (result["status"], result["measurement"], result["written_bytes"] > 0) == (status, None, bool(later))
    assert note in result["note"]


@pytest.mark.parametrize(("rw", "ratio", "readings"), [("randwrite", 3, 5), ("randread", None, 3)])
def test_the_ocp_log_is_read_around_the_run_and_around_a_point_that_writes(
    store, loop, monkeypatch, rw, ratio, readings
):
    controller, start = Controller(monkeypatch), processes.Process.start

    def start_and_wear(process):
        controller.host_bytes += 512 * 10**9
        controller.media_bytes += 3 * 512 * 10**9
        start(process)

    class WithController(System):
        def path(self, name):
            return super().path("/dev/null" if name == "/dev/no-controller" else name)

    pose_as_nvme(monkeypatch)
    monkeypatch.setattr(processes.Process, "start", start_and_wear)
    monkeypatch.setattr(ocp, "LEAST_WRITTEN_BYTES", 0)
    result = run_last_step(WithController(), store, plan([loop_target(loop)], points({"rw": rw}, **SHORT)))
    assert (result["measurement"].get("write_amplification"), controller.asked_for_ocp) == (ratio, readings)
    state = json.loads((store.run("r1").folder / "drive0/state.json").read_text())
    assert state["smart_after"]["media_bytes_written"] > state["smart_before"]["media_bytes_written"] == 0
