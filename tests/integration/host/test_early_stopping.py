"""Points that end once their limits are decided, with real fio on the modelled drive."""

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.packing import unpack
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import Histogram
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import limits_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.early_stopping import add_limits

from support.builders import inputs, loop_target, matrix, plan, run
from support.fleets import report_of


@pytest.mark.long
def test_a_good_and_a_stalling_drive_end_early_and_an_open_limit_runs_in_full(modelled_drive, store, folder):
    drives = [modelled_drive(), modelled_drive(stall_every=2, stall_s=0.03)]
    work = matrix({"rw": "randread", "name": "p", "runtime": 30}, {"rw": "randwrite", "name": "open", "runtime": 2})
    limits = [{"point": "p", "metric": "mean_ns", "max": "8ms"}]
    never_decided = {"point": "open", "metric": "p99.99999_ns", "max": "60s"}
    the_plan = plan(list(map(loop_target, drives)), work)
    add_limits(the_plan, limits_of({"a": inputs(fleet_report_limits=[*limits, never_decided])}))
    before = drives[0].counters()
    record = run(store, the_plan)
    for drive in record["drives"]:
        early, full = (step["measurement"] for step in drive["steps"])
        assert 2.7 <= early["runtime_s"] < early["planned_s"] == 30
        assert (full["runtime_s"] >= 1.8, "planned_s" in full) == (True, False)
        reads = early["directions"]["read"]
        assert Histogram.unpacked(reads["latency"]).count == pytest.approx(reads["iops"] * early["runtime_s"], abs=7)
        assert len(unpack(reads["series"]["iops"])) == pytest.approx(early["runtime_s"], abs=0.51)
    writes = record["drives"][0]["steps"][1]["measurement"]["directions"]["write"]
    counted = record["drives"][0]["unfinished_bytes"] + record["drives"][0]["steps"][1]["written_bytes"]
    assert Histogram.unpacked(writes["latency"]).count * 4096 <= counted
    assert Histogram.unpacked(writes["latency"]).count <= drives[0].counters()["writes"] - before["writes"]
    report = report_of(folder, record, fleet_report_limits=limits)
    # On two cores the host could explain some of a miss, so that drive is only held not to pass.
    assert [drive["verdict"] == "pass" for drive in report["drives"]] == [True, False]
    assert [each["point"] for each in report["findings"] if each["code"] == "ended_early"] == ["p"]
