"""Files that are damaged at random must still give a valid report."""

import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.fleets import report_on
from support.mutation import mutated
from support.paths import CORPUS, STORED
from support.sizes import sized
from support.tool_outputs import DISKSPD_XML, PERF, PERF_COMMAND, PMBENCH


@settings(max_examples=sized(25, 100), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([None, *sorted(CORPUS.glob("diskspd-text/*"))]), st.randoms(use_true_random=False))
def test_a_mutated_diskspd_file_gives_a_valid_report(read, path, noise):
    report = read(mutated(path.read_text() if path else DISKSPD_XML, noise, most_changes=6))
    assert report["points"] or report["verdict"] == "fail"


@settings(max_examples=sized(25, 100), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([PERF_COMMAND + PERF, PERF.partition("Latency hist")[0], PMBENCH]),
    st.randoms(use_true_random=False),
)
def test_a_mutated_perf_or_pmbench_file_gives_a_valid_report(read, text, noise):
    report = read(mutated(text, noise, most_changes=3))
    assert report["points"] or report["verdict"] == "fail"


@settings(max_examples=sized(40, 150), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["json+", "json", "text"]), st.randoms(use_true_random=False))
def test_a_mutated_fio_file_gives_a_valid_report(clean, read, form, noise):
    report = read(mutated(clean[form], noise), fleet_report_spec="p4800x")
    assert report["points"] or report["verdict"] == "fail"


@settings(max_examples=sized(25, 100), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["hosts/demo1.json", "hosts/demo1.json", "run.json"]), st.randoms(use_true_random=False))
def test_a_mutated_run_gives_a_valid_report(folder, tmp_path, file, noise):
    copy = shutil.copytree(STORED / "format-1", tmp_path / "copy", dirs_exist_ok=True)
    values = r'(?<=: )("[^"]*"|[\d.]+|null|true|false|\[\])'
    (copy / file).write_text(mutated((copy / file).read_text(), noise, values, most_changes=3))
    report = report_on(folder, copy, fleet_report_spec="p4800x")
    assert report["hosts"]["reported"] == 2 or report["verdict"] == "fail"
