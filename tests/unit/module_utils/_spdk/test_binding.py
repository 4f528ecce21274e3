"""Binding, on a sysfs tree that answers as the kernel does, and the report. The lab binds real emulated drives."""

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import list_disks
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.step import may_run
from ansible_collections.nvmefleet.bench.plugins.module_utils._spdk import spdk_resources
from ansible_collections.nvmefleet.bench.plugins.module_utils._spdk.binding import driver_of, namespaces_to_bind
from ansible_collections.nvmefleet.bench.plugins.module_utils._spdk.spdk_tools import Namespace, spdk_process
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import editing

from support.builders import matrix, plan, points, target
from support.trees import ROOT_PORT, Tree

OURS, NEIGHBOUR = "0000:3b:00.0", "0000:3c:00.0"
POOL = "/sys/devices/system/node/node0/hugepages/hugepages-2048kB/nr_hugepages"


class Kernel(Tree):
    broken = ()

    def write(self, name, value):
        link = self.path(f"/sys/bus/pci/devices/{value}/driver")
        if name.endswith("/unbind"):
            link.unlink()
        elif name.endswith("/drivers_probe"):
            driver = self.read(f"/sys/bus/pci/devices/{value}/driver_override") or "nvme"
            if driver not in self.broken:
                self.link(f"/sys/bus/pci/devices/{value}/driver", f"/sys/bus/pci/drivers/{driver}")
        else:
            super().write(name, value)


@pytest.fixture
def kernel(tmp_path):
    made = Kernel(tmp_path / "root")
    made.add_cpus(threads=1)
    for driver in ("nvme", "vfio-pci", "uio_pci_generic"):
        made.put(f"/sys/bus/pci/drivers/{driver}/unbind", "")
    for number, address in enumerate((OURS, NEIGHBOUR)):
        made.add_nvme(number, f"S{number}")
        made.put(f"/dev/nvme{number}n1", "")
        made.link(f"/sys/bus/pci/devices/{address}", f"/sys/devices/{ROOT_PORT}/{address}")
        made.put(f"/sys/bus/pci/devices/{address}/driver_override", "")
        made.write("/sys/bus/pci/drivers_probe", address)
    made.put("/proc/mounts", "hugetlbfs /dev/hugepages hugetlbfs rw,relatime,pagesize=2M 0 0")
    made.put(POOL, 10)
    made.put("/proc/interrupts", "CPU0\n 1: 5 eth0\n 2: 5 eth1\n 3: 5 eth2")
    for number, cpus in enumerate(("0-3", "3", "1"), start=1):
        made.put(f"/proc/irq/{number}/smp_affinity_list", cpus)
    return made


def take_for_spdk(kernel, state):
    with editing(kernel, state, check=False) as editor:
        spdk_resources.clear_cores(editor, {3})
        spdk_resources.reserve_huge_pages(editor)
        spdk_resources.bind(editor, OURS, list_disks(kernel)[:1])


def give_back(kernel, state):
    with editing(kernel, state, check=False) as editor:
        spdk_resources.return_all(editor, wait_s=0)
    return editor.originals, editor.notes


@pytest.mark.parametrize("driver", ["uio_pci_generic", "vfio-pci"])
def test_only_that_controller_is_bound_and_another_process_can_return_it_all(kernel, tmp_path, driver):
    if driver == "vfio-pci":
        kernel.put(f"/sys/bus/pci/devices/{OURS}/iommu_group/devices/{OURS}", "")
    before = kernel.snapshot()
    take_for_spdk(kernel, tmp_path)
    assert (driver_of(kernel, OURS), driver_of(kernel, NEIGHBOUR), kernel.read(POOL)) == (driver, "nvme", "74")
    assert [kernel.read(path) for path in kernel.glob("/proc/irq/*/*")] == ["0-2", "0-2", "1"]
    assert (give_back(kernel, tmp_path), kernel.snapshot()) == (({}, {}), before)


def test_udev_is_waited_for_once_the_drive_is_back_and_may_fail(kernel, tmp_path):
    kernel.program("udevadm", f'echo "$1" $(readlink "$ROOT/sys/bus/pci/devices/{OURS}/driver") >"$ROOT/asked"; exit 1')
    take_for_spdk(kernel, tmp_path)
    assert give_back(kernel, tmp_path) == ({}, {})
    verb, driver = kernel.read("/asked").split()
    assert (verb, driver.rpartition("/")[2]) == ("settle", "nvme")


def test_a_drive_that_does_not_return_stays_on_record_with_its_huge_pages(kernel, tmp_path):
    before = kernel.snapshot()
    take_for_spdk(kernel, tmp_path)
    kernel.broken = ("nvme",)
    with pytest.raises(BenchError, match="S0 did not return to the kernel"):
        give_back(kernel, tmp_path)
    kernel.broken = ()
    assert "0-3" in [kernel.read(path) for path in kernel.glob("/proc/irq/*/*")]
    assert (kernel.read(POOL), give_back(kernel, tmp_path), kernel.snapshot()) == ("74", ({}, {}), before)


def test_a_binding_that_fails_half_way_is_undone(kernel, tmp_path):
    before, kernel.broken = kernel.snapshot(), ("uio_pci_generic",)
    with pytest.raises(BenchError, match="did not take"):
        take_for_spdk(kernel, tmp_path)
    assert (give_back(kernel, tmp_path), kernel.snapshot()) == (({}, {}), before)


def test_after_a_reboot_nothing_is_touched(kernel, tmp_path):
    take_for_spdk(kernel, tmp_path)
    kernel.put("/proc/sys/kernel/random/boot_id", "boot-2")
    rebooted = kernel.snapshot()
    assert (give_back(kernel, tmp_path), kernel.snapshot()) == (({}, {}), rebooted)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda tree: tree.add_nvme(0, "S0", name="nvme0n2"), r"also has eui\.S02"),
        (lambda tree: tree.put(f"/sys/bus/pci/devices/{OURS}/nvme/nvme0/ng0n2/dev", ""), "not a block device"),
        (lambda tree: tree.put(f"/sys/bus/pci/devices/{OURS}/sriov_numvfs", 2), "virtual functions"),
        (lambda tree: tree.put(f"/sys/bus/pci/devices/{OURS}/iommu_group/devices/{NEIGHBOUR}", ""), "IOMMU group"),
    ],
)
def test_nothing_else_may_go_with_the_controller(kernel, change, words):
    ours = target(list_disks(kernel)[0])
    assert namespaces_to_bind(kernel, ours["drive"], [ours]) == [ours]
    change(kernel)
    with pytest.raises(BenchError, match=words):
        namespaces_to_bind(kernel, ours["drive"], [ours])


def test_the_suite_has_the_guides_depths_and_even_its_reads_need_consent(kernel):
    unconsented = target(list_disks(kernel)[0], erase=False)
    steps = plan([unconsented], matrix(fio_matrix_suites=["spdk"]))["steps"]
    through_spdk = [step for step in steps if step["workload"]["engine"] == "spdk"]
    assert [step["workload"]["depths"] for step in through_spdk] == [
        [each] for each in (1, 2, 3, 4, 5, 4, 6, 8, 12, 16)
    ]
    assert {step["workload"]["engine"] for step in steps if may_run(step, unconsented)} == {"libaio", None}


def test_each_tool_is_told_its_one_namespace(kernel, tmp_path):
    (step,) = points({"rw": "randrw", "rwmixread": 70, "iodepth": 4, "ioengine": "spdk", "runtime": 2.5})

    def process():
        build = {"path": "/spdk", "tool": "auto"}
        return spdk_process(kernel, "fio", build, 9, Namespace(list_disks(kernel)[0], 2), step, [3], tmp_path / "step")

    with pytest.raises(BenchError, match="has no /spdk/build/fio/spdk_nvme or /spdk/build/bin/spdk_nvme_perf"):
        process()
    kernel.put("/spdk/build/bin/spdk_nvme_perf", "")
    options = f"-r trtype:PCIe traddr:{OURS} ns:2 -c 0x8 -q 4 -o 4096 -w randrw -M 70 -t 3 -LL"
    assert " ".join(process()._command[1:]) == options
    kernel.put("/spdk/build/fio/spdk_nvme", "")
    assert process()._environment["LD_PRELOAD"] == "/spdk/build/fio/spdk_nvme"
    assert "filename=trtype=PCIe traddr=0000.3b.00.0 ns=2\n" in (tmp_path / "step/job.fio").read_text()
