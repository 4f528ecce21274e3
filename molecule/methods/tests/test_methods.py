"""What only a real kernel or an NVMe controller can show, on Linux 5.10 and 6.1."""

from guest_tools import GUESTS, on, record

ONE_READ = {"fio_matrix_points": [{"rw": "randread"}]}


def kinds(run_id):
    return [step["kind"] for step in record(run_id, "cloud")["drives"][0]["steps"]]


def test_a_format_and_a_state_that_is_kept_until_someone_else_writes(play, report):
    auto = {"precondition_method": "auto", "precondition_round": 3, "precondition_format_bytes": 4096, **ONE_READ}
    slow = {"drives_select": [{"serial": "CLOUD-SPARE"}], "drives_erase": ["CLOUD-SPARE"]}  # Throttled, and so steady.
    assert play("benchmark", "-l", "cloud", nvmefleet_run_id="first", **auto, **slow)[0] == 0
    (drive,) = report("first")["drives"]
    assert (kinds("first")[:15], drive["sector_bytes"]) == (["format", "discard", *["fill"] * 12, "round"], 4096)
    assert on("cloud", f"blockdev --getss {drive['path']}") == "4096"
    assert (drive["steady"]["reached"], drive["written_bytes"] > 3 * drive["size_bytes"]) == (True, True)

    sizes = {"fio_matrix_points": [{"rw": "randread", "bs": [512, 4096], "strict": True}]}
    assert play("benchmark", "-l", "cloud", nvmefleet_run_id="kept", **auto | sizes, **slow)[0] == 0
    assert (kinds("kept"), [row["preconditioned"] for row in report("kept")["points"]]) == (["point"] * 2, [True])
    assert report("kept")["reasons"] == [
        "cloud CLOUD-SPARE: randread-512-qd1 cannot run here, because the drive has 4096-byte sectors"
    ]

    on("cloud", f"dd if=/dev/urandom of={drive['path']} bs=1M seek=8 count=16 oflag=direct")
    assert "Preconditioning: steady on 1 drive Length" in play("benchmark", "--check", "-l", "cloud", **auto, **slow)[1]


def test_each_engine_runs_only_in_the_modes_that_this_kernel_has(play, report):
    engines = {"fio_matrix_suites": ["engines"], "fio_matrix_points": [], "fio_matrix_ramp": 0}
    assert play("site", nvmefleet_run_id="engines", kernel_tuning_rcu_nocbs=False, **engines)[0] == 0
    modes = {
        guest: {
            step["name"].removeprefix("randread-4k-qd1-"): (step["measurement"] or {}).get("completion", step["status"])
            for step in record("engines", guest)["drives"][0]["steps"]
            if step["name"].startswith("randread") and step["name"].endswith(("hipri", "hybrid"))
        }
        for guest in GUESTS
    }
    names = ("pvsync2-hipri", "io_uring-hipri", "pvsync2-hybrid", "io_uring-hybrid")
    assert [modes["bullseye"][name] for name in names[:3]] == ["polled", "polled", "hybrid"]
    assert [modes["cloud"][name] for name in names] == ["unsupported", "polled", "unsupported", "unsupported"]
    assert "polling takes the mean" in report("engines")["suites"][0]["answers"][0]["text"]
    for guest in GUESTS:
        assert set(on(guest, "cat /sys/block/nvme*/queue/io_poll_delay").split()) == {"-1"}
