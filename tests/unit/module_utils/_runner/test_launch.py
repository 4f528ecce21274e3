import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import list_disks
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import check_same_consent

from support.builders import plan, target


def test_consent_cannot_change_under_a_working_runner(tree):
    tree.add_nvme(0, "A")
    (drive,) = list_disks(tree)
    running = plan([target(drive)], [])
    check_same_consent(running, [target(drive)])
    with pytest.raises(BenchError, match=r"end it with playbooks/stop\.yml"):
        check_same_consent(running, [target(drive, erase=False)])
