import re

import pytest

from support.paths import REPOSITORY

ACCEPT = REPOSITORY / "playbooks/accept.yml"
LIMIT = {"point": "p", "metric": "p50_ns", "max": "8ms"}


def words_of(sheet):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]*>", " ", sheet.read_text(), flags=re.DOTALL).split())


@pytest.mark.long
def test_only_the_good_drive_is_accepted_and_each_sheet_gives_the_reason(play, modelled_drive):
    size_bytes = 4 * 2**20 + 512  # The last sector is beyond the last whole block.
    models = {}, {"stall_every": 1, "stall_s": 0.04}, {"corrupt_offsets": [3_000_000]}
    good, slow, corrupt = paths = [modelled_drive(size_bytes=size_bytes, **each).path for each in models]
    played = play(
        playbook=ACCEPT,
        drives_select=[{"path": path} for path in paths],
        drives_erase=paths,
        fio_matrix_points=[{"rw": "randread", "name": "p"}],
        fio_matrix_runtime=10,
        fleet_report_limits=[LIMIT],
    )
    assert {drive["id"]: drive["verdict"] for drive in played.report["drives"]} == {
        good: "pass",
        slow: "fail",
        corrupt: "fail",
    }
    assert (played.code, "Accepted: 1 of 3 drives" in played.words, f"ACCEPTED {good} a" in played.words) == (
        2,
        True,
        True,
    )
    assert f"REJECTED {slow} a p missed" in played.words
    sheets = {path: words_of(played.folder / f"drives/dev_{path[5:]}.html") for path in paths}
    assert re.search(r"accepted .* pass p p50 at most 8000 µs .* read back.* ended early", sheets[good])
    assert re.search(r"rejected .* measured \d+ µs, [\d.]+ times too high", sheets[slow])
    assert re.search(r"rejected .* wrong data in the 4096 bytes at offset 2998272", sheets[corrupt])
    assert re.search(r"Failed: it read back wrong data .* Written in the test 4", sheets[corrupt])
    assert [path for path in paths for other in set(paths) - {path} if re.search(rf"{other}\b", sheets[path])] == []


def test_a_drive_without_consent_or_without_a_limit_is_not_accepted(play, loop):
    before = loop.checksum()
    hosts = {"a": {"drives_select": [{"path": loop.path}], "fleet_report_limits": [LIMIT | {"max": "5s"}]}, "b": None}
    played = play(playbook=ACCEPT, hosts=hosts, fio_matrix_points=[{"rw": "randread", "name": "p"}])
    assert (played.code, played.failed_hosts, loop.checksum()) == (2, {"a", "b"}, before)
    assert re.search(r"NOT ACCEPTED /dev/loop\d+ a accept:verify skipped: no consent", played.words)
    assert re.search(r"NOT ACCEPTED \S+b.scratch b cannot be accepted, because no limit", played.words)
    assert re.search(r"1 drive WILL NOT BE ACCEPTED, because no limit applies: b ", played.words)
    again = play(playbook=REPOSITORY / "playbooks/report.yml", hosts=hosts)
    assert (again.code, again.report["accepting"]) == (2, True)


def test_an_io_error_in_verification_is_final(play, loop, tmp_path):
    broken, fio = tmp_path / "broken", tmp_path / "fio"
    said = "fio: io_u error on file /proc/self/fd/8: Input/output error: read offset=8192, buflen=4096"
    fio.write_text(
        f'#!/bin/sh\nif [ -e {broken} ] && grep -qs crc32c job.fio; then echo "{said}"; exit 1; fi\nexec fio "$@"\n'
    )
    fio.chmod(0o755)
    broken.touch()
    variables = {
        "drives_select": [{"path": loop.path}],
        "drives_erase": [loop.path],
        "fio_matrix_points": [{"rw": "randread", "name": "p"}],
        "fleet_report_limits": [LIMIT | {"max": "5s"}],
        "nvmefleet_fio": str(fio),
    }
    line = f"REJECTED {loop.path} a accept:verify failed: the drive returned an error in a read"
    assert line in play(playbook=ACCEPT, **variables).words
    broken.unlink()
    before = loop.checksum()
    assert line in play(playbook=ACCEPT, **variables).words
    assert "was started as an acceptance test" in play(playbook=ACCEPT.with_name("benchmark.yml"), **variables).words
    assert loop.checksum() == before


def test_an_ordinary_run_cannot_become_an_acceptance_test(play):
    variables = {"fio_matrix_points": [{"rw": "randread", "name": "p"}]}
    play(playbook=ACCEPT.with_name("benchmark.yml"), **variables)
    played = play(playbook=ACCEPT, **variables)
    assert (played.code, "cannot become one" in played.words, played.report["accepting"]) == (2, True, False)
