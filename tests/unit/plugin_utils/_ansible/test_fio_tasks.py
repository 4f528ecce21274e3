import json
import re
import tracemalloc

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.fio_tasks import FioTasks, TaskResult
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers import fio_outputs

from support.fio_documents import stdout

FAST, SLOW = stdout([10_000] * 990), stdout([900_000] * 20)


def result(host, task="Measure", failed=False, delegate=None, **fields):
    return TaskResult(host, delegate, task, task, fields, failed)


def table(*results, dropped=()):
    """With its line breaks and padding folded."""
    tasks = FioTasks()
    for each in results:
        tasks.on_result(each)
    text = tasks.finish(dict.fromkeys(dropped, False))
    return text and " ".join(text.split())


def drives_and_iops(text):
    return re.findall(r"randread-\S+ psync ([\d,]+) ([\d,]+)", text)


def test_hosts_are_merged_and_there_is_no_verdict():
    text = table(result("a", stdout=FAST), result("b", stdout=SLOW), result("localhost", "Other", stdout="hello"))
    assert text.startswith("fio's figures from 2 hosts unknown model")
    assert drives_and_iops(text) == [("2", "1,010")]
    assert "stand out from their peers b /dev/nvme0n1" in text
    assert not re.search("Verdict|pass|Problems|Missing|report.html", text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "fio-3.33",
        '{"jobs": [{"jobname": "build"}]}',
        '{"fio version": "3.33", "nvme-cli version": "2.4"}',
        '  "fio version" : "fio-3.33",',
        json.dumps({"log": FAST}),
        ["a network module's", "lines"],
    ],
    ids=range(7),
)
def test_other_output_is_not_parsed_and_prints_nothing(text, monkeypatch):
    monkeypatch.delattr(fio_outputs, "read_with")
    assert table(result("a", stdout=text), result("b", failed=True, msg="no"), dropped=["b"]) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SLOW[:30], "its JSON is cut short"),
        (SLOW[:300], "its JSON is cut short"),
        (SLOW[300:], "it is not output of fio"),
        (stdout([5000], error=5), "job probe on /dev/nvme0n1: fio reported error 5"),
        (FAST, "it is a copy of the output of a"),
    ],
    ids=range(5),
)
def test_bad_output_is_named_with_its_host_task_and_item(text, cause):
    said = table(result("a", stdout=FAST), result("b", stdout=text, _ansible_item_label="nvme0n1"))
    assert f'Missing hosts b Problems b: task "Measure", item nvme0n1: {cause}' in said
    assert drives_and_iops(said) == [("1", "990")]


def test_damaged_output_is_named_even_if_there_is_no_other():
    assert table(result("a", stdout=FAST[:300])).startswith("fio's figures from 0 hosts; 1 more returned no figures")


@pytest.mark.parametrize(
    ("other", "dropped", "line"),
    [
        (result("b", "Ping", True, unreachable=True, msg="No route"), ["b"], 'task "Ping": unreachable: No route'),
        (result("b", "Rescued", True, msg="no package"), [], 'task "Rescued": failed: no package'),
        (result("b", failed=True, rc=127, stderr="not found"), [], 'task "Measure": failed: not found'),
        (result("b", rc=1, stdout="", stderr="no drive"), [], 'task "Measure": failed: no drive'),
        (result("b", rc=0, stdout=""), [], 'task "Measure": it returned no output of fio'),
        (result("b", censored="hidden"), [], 'task "Measure": no_log hides its output'),
        (result("b", failed=True, censored="hidden"), ["b"], 'task "Measure": failed: no_log hides the cause'),
        (result("b", ansible_job_id="j", finished=0), [], 'task "Measure": its async job had not finished'),
        (result("b", "Other"), ["b"], "dropped out"),
    ],
    ids=range(9),
)
def test_a_host_without_figures_is_named_once_with_the_cause(other, dropped, line):
    text = table(other, result("a", stdout=FAST), dropped=dropped)
    assert text.startswith("fio's figures from 1 host; 1 more returned no figures")
    assert text.endswith(f"Missing hosts b Problems b: {line}")


def test_a_host_that_fails_after_fio_keeps_its_figures_and_is_named():
    ignored = result("a", "Optional", True, msg="harmless")
    late = result("b", "Later", True, msg="bang")
    text = table(ignored, result("a", stdout=FAST), result("b", stdout=SLOW), late, dropped=["b"])
    assert (drives_and_iops(text), "Missing" in text) == ([("2", "1,010")], False)
    assert text.endswith('Problems b: task "Later": failed: bang')


def test_a_failed_task_with_a_whole_report_counts_and_is_named():
    text = table(result("a", failed=True, stdout=FAST, rc=3, msg="non-zero return code"), dropped=["a"])
    assert drives_and_iops(text) == [("1", "990")]
    assert text.endswith("""Problems a: task "Measure", after fio's report: failed: non-zero return code""")


def test_a_task_in_which_fio_refused_to_start_everywhere_is_named():
    refused = result("a", "Typo", True, rc=1, stdout="", stderr="fio: unrecognized option '--nope'")
    assert table(result("a", stdout=FAST), refused).endswith("failed: fio: unrecognized option '--nope'")


@pytest.mark.parametrize(
    ("lost", "cause"),
    [
        (result("a", stdout="", rc=0, stderr="fio: bad option"), "fio: bad option"),
        (result("a", "Second", failed=True, stdout="", rc=137, stderr="Killed", cmd=["fio", "b.fio"]), "Killed"),
        (result("a", "Second", failed=True, stdout="", rc=137, stderr="Killed", cmd="/usr/bin/fio b.fio"), "Killed"),
    ],
)
def test_a_run_of_fio_that_gave_nothing_is_named_beside_the_hosts_other_figures(lost, cause):
    assert cause in table(result("a", stdout=FAST), lost).partition("Problems")[2]


def test_fio_that_writes_to_a_file_is_a_problem_only_where_it_fails():
    quiet, failed = result("a", "Run", rc=0, stdout=""), result("b", "Run", True, rc=1, stdout="", stderr="fio: no job")
    text = table(quiet, failed, result("a", "Read the file", stdout=FAST), dropped=["b"])
    assert text.endswith('Missing hosts b Problems b: task "Run": failed: fio: no job')


def test_an_async_job_counts_once_however_often_it_is_asked():
    running = result("a", ansible_job_id="j", finished=0, stdout="")
    done = result("a", ansible_job_id="j", finished=1, stdout=FAST)
    assert table(running, done, done._replace(task_id="Again")) == table(result("a", stdout=FAST))


def test_other_items_of_a_loop_are_no_problem():
    assert table(result("a", stdout="Linux"), result("a", stdout=FAST)) == table(result("a", stdout=FAST))


def test_devices_are_drives_and_files_are_repeats():
    def on(*names):
        return table(*(result("a", stdout=stdout([10_000] * 100, filename=name)) for name in names))

    assert drives_and_iops(on("/dev/nvme0n1", "/dev/nvme1n1")) == [("2", "200")]
    files = on("/mnt/1/file", "/mnt/2/file")
    assert drives_and_iops(files) == [("1", "100")]
    assert files.endswith("the IOPS averaged: all files of a host count as one drive")


def test_a_delegated_task_counts_where_fio_ran():
    down = result("a", failed=True, delegate="n3", unreachable=True, msg="No route")
    text = table(result("a", delegate="n1", stdout=FAST), result("a", delegate="n2", stdout=SLOW), down)
    assert (drives_and_iops(text), "n2 nvme0n1 (" in text) == ([("2", "1,010")], True)
    assert "Missing hosts a -> n3 Problems" in text


def test_the_text_of_an_output_is_not_kept():
    tasks = FioTasks()
    tracemalloc.start()
    try:
        for number in range(100):
            tasks.on_result(result(f"h{number}", stdout=stdout([10_000 + number] * 10) + " " * 100_000))
        kept_bytes = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert kept_bytes < 100 * 10_000
    assert tasks.finish({}).startswith("fio's figures from 100 hosts")
