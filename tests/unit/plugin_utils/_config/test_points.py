import pytest

from support.builders import points
from support.refusals import refused


@pytest.mark.parametrize(
    ("point", "name", "polls"),
    [
        ({"rw": "randread"}, "randread-4k-qd1", True),
        ({"rw": "randread", "hipri": "false"}, "randread-4k-qd1-nohipri", False),
        ({"rw": "randread", "ioengine": "io_uring"}, "randread-4k-qd1-io_uring", False),
        ({"rw": "randread", "ioengine": "pvsync2", "hipri": 1}, "randread-4k-qd1-pvsync2-hipri", True),
        ({"rw": "read", "bs": "1M", "iodepth": "8"}, "read-1m-qd8-j1", False),
        ({"rw": "readwrite", "bs": 512, "numjobs": 2}, "rw50-512-qd2", False),
        ({"rw": "randrw", "rwmixread": 100}, "randread-4k-qd1", True),
        ({"rw": "write", "rate": "100m", "rate_iops": 50}, "write-4k-qd1-rate100m-iops50", True),
        ({"rw": "write", "name": "mine"}, "mine", True),
        ({"rw": "write", "fdatasync": 1}, "write-4k-qd1-fdatasync1", False),
        ({"rw": "write", "sync": True, "size": "10%"}, "write-4k-qd1-size10pct-sync1", True),
        ({"rw": "read", "buffered": True, "bs": 1000}, "read-1000-qd1-buffered", False),
        ({"rw": "randtrim", "blocksize": "1m"}, "randtrim-1m-qd1", False),
        ({"rw": "randread", "bssplit": "4k/70:64k/30"}, "randread-bssplit4k_70_64k_30-qd1", True),
        ({"rw": "randrw", "rwmixwrite": 30, "rate_iops": "700,300"}, "randrw70-4k-qd1-iops700x300", True),
        ({"rw": "randread", "random_distribution": "zipf:1.2"}, "randread-4k-qd1-zipf_1.2", True),
        ({"rw": "write", "verify": "crc32c", "time_based": False}, "write-4k-qd1-verify_crc32c-once", True),
        ({"rw": "read", "direct": 1, "offset": 0, "loops": 1}, "read-4k-qd1", True),
    ],
)
def test_a_point_is_named_by_its_workload(point, name, polls):
    (step,) = points(point)
    assert (step["name"], step["workload"]["poll"], step["runtime_s"]) == (name, polls, 60)


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ({"rw": "read", "iodpeth": 4}, "iodpeth is not an option that a point may have. Did you mean iodepth?"),
        *(({"rw": "read", key: "x"}, f"{key} is not an option") for key in ("exec_prerun", "filename", "write_iolog")),
        ({"rw": "read", "ioengine": "external:/tmp/x.so"}, "is not allowed"),
        ({"rw": "read\nexec_prerun=id"}, "is unknown"),
        ({"rw": "read", "bs": "4k\nfilename=x"}, "is not a size"),
        ({"rw": "read", "bs": "$pagesize*2"}, "is not a size"),
        ({"rw": "read", "bs": 1000}, "multiple of 512"),
        ({"rw": "read", "name": "../x"}, "letters, digits"),
        ({"rw": "read", "iodepth": 0}, "from 1 to 4096"),
        ({"rw": "read", "iodepth": True}, "not a whole number"),
        ({"rw": "read", "runtime": "soon"}, "is not a time"),
        ({"rw": "randrw", "rate_iops": 70}, "one rate would change the mix"),
        ({"rw": "read", "rate": "1m", "ramp_time": 60}, "the ramp must be shorter"),
        ({"rw": "read", "rwmixread": 70}, "no effect"),
        ({"rw": "read", "ioengine": "psync", "iodepth": 4}, "one I/O at a time"),
        ({"rw": "read", "ioengine": "libaio", "hipri": True}, "cannot poll"),
        ({"rw": "read", "fsync": 1}, "fsync is for jobs that write"),
        ({"rw": "read", "verify": "md5"}, "verify is for jobs that write"),
        ({"rw": "write", "verify": "md5", "direct": 0}, "verify needs direct=1"),
        ({"rw": "write", "fsync": 1, "hipri": True}, "cannot poll for syncs"),
        ({"rw": "read", "fixedbufs": True}, "needs the ioengine io_uring"),
        ({"rw": "read", "bssplit": "4k/70:8k/70"}, "more than 100 percent"),
        ({"rw": "read", "random_distribution": "zipf:1;x"}, "is not a distribution"),
        ({"rw": "randread", "writers": 1, "writer_rate": "1m", "size": "1m"}, "no other fio options"),
        ({"rw": "trim", "ioengine": "spdk"}, "cannot have trims"),
        ({"bs": "4k"}, "every point needs one"),
        ("randread", "is not a point"),
    ],
)
def test_a_bad_point_is_refused_by_name(point, message):
    with refused(message):
        points(point)


def test_two_workloads_cannot_share_a_name():
    with refused("already named randread-4k-qd1"):
        points({"rw": "write", "name": "randread-4k-qd1"}, fio_matrix_suites=["quick"])
