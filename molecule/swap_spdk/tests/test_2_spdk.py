"""Emulated drives, really bound to uio_pci_generic and to vfio-pci. In this order."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from guest_tools import by_id, install, on, record

DRIVERS = {"uio": "uio_pci_generic", "vfio": "vfio-pci"}
SPDK = {
    "spdk_path": "/opt/spdk",
    "spdk_tool": "perf",
    "nvmefleet_tuning": "none",
    "fio_matrix_points": [],
    "fio_matrix_runtime": 1,
    "fio_matrix_ramp": 0,
}
READ_AND_WRITE = {
    "fio_matrix_suites": [],
    "fio_matrix_points": [{"rw": ["randread", "randwrite"], "ioengine": ["libaio", "spdk"]}],
}
AFFINITIES = """for irq in $(awk -F: '/ttyS|i8042/ {print $1}' /proc/interrupts)
do cat /proc/irq/$irq/smp_affinity_list; done"""
BORROWED = (
    f"cat /proc/sys/vm/nr_hugepages /sys/bus/pci/devices/*/driver_override; ls /sys/bus/pci/drivers/nvme; {AFFINITIES}"
)
# A disk's sequence number changes whenever the kernel makes it anew.
NEIGHBOURS = "for disk in {}; do cat /sys/block/$(basename $(readlink $disk))/diskseq; done"
AT_WORK = "cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -o -- '-t 4[0] -LL'"
# systemd starts the watcher again.
KILL_RUNNER_AND_WATCHER = "kill -9 $(grep -ls 'nvmefleet/run[s]/.*pyz' /proc/[0-9]*/cmdline | cut -d/ -f3)"


def state(guest):
    return on(guest, BORROWED), on(guest, NEIGHBOURS.format(f"{by_id(guest, 'DATA')} {by_id(guest, 'SPARE')}"))


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


@pytest.fixture(scope="module")
def before():
    install("LAB_SPDK", "/opt/spdk", "build/bin/spdk_nvme_perf")
    for guest in DRIVERS:
        on(guest, "systemctl stop irqbalance")  # As tuning would.
        on(guest, "mkdir -p /usr/lib/ssl; touch /usr/lib/ssl/openssl.cnf")  # A real build does not start without.
        on(guest, f"mountpoint /mnt || mount -o ro {by_id(guest, 'DATA')} /mnt")
    return {guest: state(guest) for guest in DRIVERS}


def test_the_guides_depths_run_beside_the_kernel_and_everything_is_returned(play, report, before):
    code, output, _changed = play("spdk", nvmefleet_run_id="spdk", **SPDK)
    assert (code, report("spdk")["verdict"], "SPDK beside the kernel" in output) == (0, "pass", True)
    assert [each["drives"] for each in report("spdk")["overheads"]] == [2] * 11
    assert {row["preconditioned"] for row in report("spdk")["points"]} == {True}
    assert {guest: state(guest) for guest in DRIVERS} == before
    for guest in DRIVERS:
        assert on(guest, f"head -c 1M {by_id(guest, 'BENCH')} | tr -d '\\0'") == ""


@pytest.mark.skipif("LAB_SPDK" not in os.environ, reason="fio's SPDK engine has no stand-in")
def test_fios_engine(play, report, before):
    assert play("spdk", nvmefleet_run_id="engine", **SPDK | READ_AND_WRITE | {"spdk_tool": "auto"})[0] == 0
    assert [(row["drives"], row["exact"]) for row in report("engine")["points"] if row["engine"] == "spdk"] == [
        (2, True)
    ] * 2
    assert {guest: state(guest) for guest in DRIVERS} == before


def test_a_runner_that_is_killed_half_way_still_returns_the_drive(play, report, before):
    long = {"fio_matrix_suites": [], "fio_matrix_points": [{"rw": "randwrite", "ioengine": "spdk"}]}
    variables = SPDK | long | {"fio_matrix_runtime": 40, "precondition_method": "none", "nvmefleet_run_id": "killed"}

    def kill_at_work(guest):
        # Seen and killed in one command: the point may be over before a slow guest answers a second.
        command = f"""[ -n "$({AT_WORK})" ] || exit 0
        ls -d /sys/bus/pci/drivers/{DRIVERS[guest]}/0000* | wc -l; {AFFINITIES}; {KILL_RUNNER_AND_WATCHER}"""
        while not (seen := on(guest, command)):
            assert not played.done()
            time.sleep(5)
        bound, *affinities = seen.split()
        assert (bound, set(affinities)) == ("1", {"0"})
        until(lambda: on(guest, BORROWED) == before[guest][0])

    with ThreadPoolExecutor() as pool:
        played = pool.submit(play, "spdk", **variables)
        list(pool.map(kill_at_work, DRIVERS))
        assert played.result()[0] == 2
    assert {guest: state(guest) for guest in DRIVERS} == before
    assert "the runner died" in report("killed")["hosts"]["missing"][0]["reason"]
    assert play("spdk", **variables)[0] == 0


def test_a_controller_is_bound_only_if_all_its_namespaces_pass(play, before):
    wwids = on("vfio", "cat $(dirname $(grep -l SPARE /sys/class/nvme/*/serial))/nvme*/wwid").split()
    both = SPDK | READ_AND_WRITE | {"drives_select": [{"wwid": wwid} for wwid in wwids]}
    code, output, _changed = play("spdk", "-l", "vfio", **both, drives_erase=wwids[:1])
    assert (code, f"its controller also has {wwids[1]}" in output, state("vfio")) == (2, True, before["vfio"])
    assert play("spdk", "-l", "vfio", **both, drives_erase=wwids, nvmefleet_run_id="both")[0] == 0
    assert [step["status"] for drive in record("both", "vfio")["drives"] for step in drive["steps"]] == ["done"] * 14
    assert on("vfio", BORROWED) == before["vfio"][0]
