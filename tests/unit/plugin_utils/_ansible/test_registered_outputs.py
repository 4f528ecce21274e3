import json
from types import MappingProxyType

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.registered_outputs import points_of_hosts
from jinja2 import StrictUndefined

from support.fio_documents import document, of_clients, stdout
from support.fleets import report_on
from support.paths import CORPUS, published

FAST, SLOW = [10_000] * 990, [900_000] * 20
GOOD = stdout(SLOW)


def points(**outputs):
    return points_of_hosts(outputs)[0]


def test_histograms_are_added_and_the_rows_are_those_of_the_report(read):
    outputs = [stdout(FAST), stdout(SLOW), stdout(SLOW, bs="64k"), stdout(FAST, fdatasync="1")]
    rows = points(**{f"host{number}": text for number, text in enumerate(outputs)})
    assert rows == read(*outputs)["points"] == json.loads(json.dumps(rows, allow_nan=False))
    (both,) = (row for row in rows if row["drives"] == 2)
    assert (len(rows), both["ios"], both["worst"]["host"]) == (3, 1010, "host1")
    assert [both["latency_ns"][name] for name in ("p50", "p99")] == pytest.approx([10_000, 900_000], rel=0.008)


@published
def test_published_files_give_the_rows_of_the_report(folder):
    paths = [path for kind in ("json", "jsonplus", "text") for path in CORPUS.glob(f"fio-{kind}/*")]
    rows = points(**{path.stem: path.read_bytes() for path in paths})
    assert len(rows) > 5 and rows == report_on(folder, *paths)["points"]


FORMS = {
    "data": document(SLOW),
    "another kind of mapping": MappingProxyType(document(SLOW)),
    "bytes": GOOD.encode("utf-16"),
    "from a terminal": f"\x1b[0mnote: both iodepth >= 1 and a synchronous engine\n{GOOD}\n$ ".replace("\n", "\r\n"),
    "stdout_lines": GOOD.splitlines(),
    "a list": [json.dumps(document(SLOW))],
    "a result": {"changed": True, "failed": False, "rc": 0, "stdout": GOOD},
    "an async result": {"ansible_job_id": "j1", "finished": 1, "stdout": GOOD},
    "a loop": {"results": [{"skipped": True}, {"stdout": GOOD}], "skipped": False},
    "twice": [GOOD, document(SLOW)],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_an_output_gives_the_same_rows(form):
    assert points(a=stdout(FAST), b=FORMS[form]) == points(a=stdout(FAST), b=GOOD)


BAD = [
    ({"stdout": GOOD, "rc": 1, "stderr": "fio: failed parsing", "failed": False}, "fio: failed parsing"),
    ({"results": [{"stdout": GOOD}], "failed": True, "msg": "the loop broke"}, "the loop broke"),
    ("", "it is empty"),
    (None, "it has no value"),
    (StrictUndefined(name="result"), "'result' is undefined"),
    (7, "it is a number"),
    ([], "it has no result"),
    ({"skipped": True}, "the task was skipped"),
    ({"content": "e30="}, "Its keys are content"),
    ({"jobs": []}, "it has no job"),
    ({"jobs": [StrictUndefined()]}, "a part of its data is undefined"),
    ("sh: fio: not found", "It begins: sh: fio: not found"),
    (GOOD[:300], "cut short"),
    (f"{GOOD}\n{GOOD[:300]}", "cut short"),
    ([GOOD, ""], "it is empty"),
    (stdout(SLOW, error=5), "job probe on /dev/nvme0n1: fio reported error 5"),
    ({"unreachable": True, "msg": "No route"}, "unreachable: No route"),
    ({"failed": True, "rc": 1, "stdout": GOOD, "stderr": "a server is down"}, "failed: a server is down"),
    ({"results": [{"stdout": GOOD}, {"failed": True, "msg": "no such drive"}]}, "failed: no such drive"),
    ({"ansible_job_id": "j1", "finished": 0, "stdout": ""}, "its async job has not finished"),
    (stdout(FAST), "it is a copy of the output of good"),
]


@pytest.mark.parametrize(("value", "cause"), BAD, ids=[cause for _value, cause in BAD])
def test_a_host_without_good_output_is_named_with_the_cause(value, cause):
    with pytest.raises(BenchError, match=r"^Cannot use the output of bad: ") as error:
        points(good=stdout(FAST), bad=value)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([GOOD], "is a list"),
        (GOOD, "is text"),
        (None, "is null"),
        ({}, "has no host"),
        (document(SLOW), "is one host's output"),
        (FORMS["a result"], "is one host's output"),
    ],
    ids=range(6),
)
def test_input_that_does_not_map_hosts_to_outputs_is_refused(given, cause):
    with pytest.raises(BenchError, match=f"must be a mapping from each host's name to fio's output, but it {cause}"):
        points_of_hosts(given)


def test_output_that_names_its_hosts_counts_once_when_run_once_gave_it_to_all():
    shared = of_clients(n1=FAST, n2=SLOW)
    (row,) = points(a=shared, b=shared)
    assert (row["drives"], row["ios"], row["worst"]["host"]) == (2, 1010, "n2")


def test_a_histogram_that_lacks_some_of_its_samples_is_not_called_exact():
    whole = json.loads(stdout([10_000] * 990 + [900_000] * 10))
    blocks = [block for block in whole["jobs"][0]["read"].values() if isinstance(block, dict) and "bins" in block]
    for block in blocks:
        block["N"] = 1000
    assert points(a=whole)[0]["exact"]
    for block in blocks:
        del block["bins"][max(block["bins"], key=int)]
    assert not points(a=whole)[0]["exact"]


def test_the_readers_notes_come_with_the_rows():
    _rows, notes = points_of_hosts({"a": stdout(FAST, direct="0"), "b": stdout(SLOW, direct="0")})
    assert notes == ["a, b: its jobs do not use direct I/O, so they may have measured the page cache"]
