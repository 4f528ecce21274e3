import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError

from support.guarding import claim_of, find


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_a_path_that_is_no_device_is_an_error_and_creates_nothing(tmp_path):
    with pytest.raises(BenchError, match="does not exist"):
        find({"path": str(tmp_path / "nvme9n1")})
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(BenchError, match="not a block device"):
        find({"path": str(tmp_path / "file")})


def test_a_file_that_we_did_not_create_is_never_written(tmp_path):
    name = tmp_path / "precious"
    (stale,) = find({"file": str(name), "size": 2**20})
    name.write_text("data")
    with pytest.raises(BenchError, match="exists"):
        find({"file": str(name), "size": 2**20}, [str(name)], [str(name)])
    with pytest.raises(FileExistsError):
        claim_of(stale, writing=True)
    assert name.read_text() == "data"


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [("missing/x", 2**20, "does not exist"), ("x", 2**60, "to spare"), ("/dev/nvme99n1", 2**20, "not a valid place")],
)
def test_a_scratch_file_needs_a_proper_place(tmp_path, name, size, message):
    with pytest.raises(BenchError, match=message):
        find({"file": str(tmp_path / name), "size": size})
