from pathlib import Path, PurePosixPath

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers.layout import Layout, fitting_layout

from support.refusals import refused


@pytest.mark.parametrize(
    ("layout", "path", "meaning"),
    [
        ("{host}/{drive}/*.json", "a/d1/x.json.gz", ("a", "d1", "")),
        ("{host}_*.txt", "db-1_rand_read.txt", ("db-1", "", "")),
        ("./{model}/**/{repeat}.log", "P5800X/a/b/1.log", ("root", "", "P5800X")),
        ("{host}/{host}+(x).json", "a/a+(x).json", ("a", "", "")),
        ("{host}/{host}.json", "a/b.json", None),
        ("{host}.json", "old/a.json", None),
    ],
)
def test_a_layout_names_the_parts_of_a_path(layout, path, meaning):
    origin = Layout(layout).origin_of(Path("/root", path), Path("/root"))
    assert (origin and origin[:3]) == meaning


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("{hots}/*", "Did you mean host?"),
        ("/data/{host}", "not a path in"),
        ("{host/*", "not a path"),
        ("*a" * 9, "over"),
    ],
)
def test_a_bad_layout_is_refused(layout, message):
    with refused(message):
        Layout(layout)


@pytest.mark.parametrize(
    ("paths", "layout"),
    [
        ("randread-4k.json seqwrite-1m.json", "*.json"),
        ("a/x_read.txt b/deep/er/x_read.log", "{host}/**/*"),
        ("a/nvme0n1_read.json a/nvme0n1_write.json b/nvme1n1_read.json", "{host}/{drive}_*.json"),
    ],
)
def test_a_suggested_layout_fits_every_path(paths, layout):
    assert fitting_layout(list(map(PurePosixPath, paths.split()))) == layout
    assert all(Layout(layout).origin_of(Path("/r", path), Path("/r")) for path in paths.split())
