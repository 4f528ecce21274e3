import json

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.store import Store
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from hypothesis import settings

from support.fleets import report_on
from support.paths import REPOSITORY
from support.trees import Tree

pytest_plugins = ["support.boot_hosts", "support.browsing", "support.odd_names", "support.real_fio", "support.swapping"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NEVER_RERUN = ("test_guard.py", "test_other_writers.py")  # A guard that fails even once has failed.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Long tests go first, so that no worker is left waiting for one at the end.

    Real fio runs for a tenth of a second in many tests, and one stall of a shared disk can spoil that. Such a test
    gets a second try, which the summary lists as RERUN.
    """
    for item in items:
        if "integration" in item.path.parts and item.path.name not in NEVER_RERUN:
            item.add_marker(pytest.mark.flaky(reruns=1))
        if item.path.parent.name == "simulation":
            item.add_marker("simulation")
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture
def folder(tmp_path):
    return RunFolder(tmp_path / "r1")


@pytest.fixture
def read(tmp_path):
    def run(*contents, **variables):
        paths = [tmp_path / f"host{number}.out" for number in range(len(contents))]
        for path, each in zip(paths, contents, strict=True):
            path.write_bytes(
                each if isinstance(each, bytes) else (each if isinstance(each, str) else json.dumps(each)).encode()
            )
        return report_on(RunFolder(tmp_path / "report"), *paths, **variables)

    return run


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "state")


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "root").mkdir()
    return Tree(tmp_path / "root")


@pytest.fixture(scope="session")
def new_fio():
    """A fio that has sprandom."""
    program = REPOSITORY / ".cache/fio/bin/fio"
    if not program.exists():
        pytest.skip("scripts/new_fio.sh has not installed a new fio")
    return str(program)
