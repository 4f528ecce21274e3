from support.builders import drive_record, points, record
from support.fleets import finish, store


def test_the_overhead_is_each_drive_against_itself(folder):
    def drive(serial, kernel_ns, spdk_ns):
        both = drive_record(serial, [kernel_ns] * 9)
        (point,) = points({"rw": "randread", "ioengine": "spdk"})
        (step,) = drive_record(serial, [spdk_ns] * 9, workload=point["workload"], engine="spdk")["steps"]
        both["steps"] += [{**step, "name": point["name"]}] * bool(spdk_ns > 1)
        return both

    drives = drive("A", 7570, 6410), drive("B", 9000, 8000), drive("C", 30_000, 6000), drive("D", 99_000, 1)
    store(folder, record("a", *drives))
    (overhead,) = finish(folder)["overheads"]
    assert (overhead["drives"], overhead["overhead_ns"], overhead["kernel"]["mean_ns"]) == (3, 1160, 9000)
    assert "randread-4k-qd1 io_uring, polled 3 3 3 6.41 9.00 +1.16" in " ".join(folder.table_file.read_text().split())
    assert "kernel's point its engine" in " ".join(folder.table_file.read_text().split())
    assert "+1.16" in (folder.path / "report.html").read_text()
