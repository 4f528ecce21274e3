"""A run in which every name is odd."""

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import P4800X, READ_1, drive, finish, host, store

ODD = (
    "</script><script>window.ran=1</script>",
    '=cmd|"/c calc"!A1',
    '{{ 7*7 }} "quoted" back\\slash',
    "../../up\nand\x1b[2J\x00",
    "<img src=x onerror=window.ran=1>&amp;" + "é" * 200,
)
TEXT = [name.replace("\n", " ").replace("\x1b", "?").replace("\x00", "?") for name in ODD]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A run in which every name is odd, and which has something of everything."""
    root = tmp_path_factory.mktemp("odd")
    figures = {READ_1: P4800X[READ_1], ODD[0]: P4800X["randread-4k-qd16"]}

    def records(slower):
        return [host(name, drive(name, figures, slower=slower**n), kernel=name) for n, name in enumerate(ODD)]

    store(RunFolder(root / "r0"), *records(1))
    folder = store(RunFolder(root / "r1"), *records(2), lost={ODD[0] + "2": {"reason": ODD[4], "absent": True}})
    criteria = {"fleet_report_spec": "p4800x", "fleet_report_baseline": str(root / "r0"), "fleet_report_group_by": "x"}
    folder.report = finish(folder, {key: {"x": ODD[0]} for key in ODD}, **criteria)
    return folder
