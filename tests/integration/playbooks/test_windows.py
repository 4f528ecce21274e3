"""The PowerShell modules, really run, against stand-ins for Windows' own commands."""

import json
import os
import signal

import pytest

from support.commands import sh, until
from support.paths import REPOSITORY

BIN = REPOSITORY / ".cache/powershell/bin"
STAND_INS = REPOSITORY / "tests/support/stand_ins/windows"
HIGH_PERFORMANCE, BALANCED = "8c5e7fda-e8bf-4a96-9a85-a6e23a8c635c", "381b4222-f694-41f0-9685-ff5bb260df2e"
LINK_POWER, POWER_BUTTON = "ee12f906-d277-404b-b6da-e5fa1a576df5", "7648efa3-dd9c-4e3e-b566-50f929386280"
FLAGS = ("IsBoot", "IsSystem", "BootFromDisk", "IsClustered", "IsOffline", "IsReadOnly")
SIZE = 200 * 2**20 + 4096
READ_THEN_WRITE = {"fio_matrix_points": [{"rw": ["randread", "randwrite", "write"]}], "precondition_method": "none"}
pytestmark = pytest.mark.skipif(not (BIN / "pwsh").exists(), reason="scripts/powershell.sh has not run")


def disk(number, serial, **changes):
    idle = {"PartitionStyle": "RAW", "NumberOfPartitions": 0, "BusType": "NVMe", "CanPool": True}
    about = {"SerialNumber": f"{serial}  ", "UniqueId": f"eui.{serial}", "Model": "P4800X", "LogicalSectorSize": 512}
    return {"Number": number, "Size": SIZE, **about, **idle, **dict.fromkeys(FLAGS, False), **changes}


class Windows:
    def __init__(self, folder):
        self.folder, self._file = folder, folder / "machine.json"
        folder.mkdir()
        self._file.write_text("{}")
        for number in range(3):
            self.write(number, 0, b"")
        self.change(
            boots=1,
            disks=[disk(0, "C", PartitionStyle="GPT", NumberOfPartitions=3, IsBoot=True), disk(1, "A"), disk(2, "B")],
            plans={BALANCED: {LINK_POWER: 2}, HIGH_PERFORMANCE: {LINK_POWER: 1, POWER_BUTTON: 3}},
            active=BALANCED,
            services={"SysMain": {"StartType": "Automatic", "Status": "Running"}},
            tasks={"ScheduledDefrag": "Ready"},
            registry={"PagingFiles": ["?:\\pagefile.sys"], "EnablePrefetcher": 3, "HibernateEnabled": 1},
            page_files=["C:\\pagefile.sys"],
        )
        self.environment = {
            "MACHINE": str(self._file),
            "PSModulePath": str(STAND_INS),
            "ANSIBLE_CONNECTION_PLUGINS": str(STAND_INS / "connection_plugins"),
            "PATH": f"{BIN}:{STAND_INS}:{os.environ['PATH']}",
        }
        self.variables = {
            "ansible_connection": "local_powershell",
            "ansible_pwsh_interpreter": str(BIN / "pwsh"),
            "ansible_become": True,
            "ansible_become_exe": "false",
            "drives_select": [{"serial": "A"}],
            "drives_erase": ["A"],
        }

    def state(self):
        return json.loads(self._file.read_text())

    def change(self, **changes):
        self._file.with_suffix(".next").write_text(json.dumps(self.state() | changes))
        self._file.with_suffix(".next").replace(self._file)

    def write(self, number, offset, content):
        with (self.folder / rf"\\.\PhysicalDrive{number}").open("wb") as raw:
            raw.truncate(SIZE)
            os.pwrite(raw.fileno(), content, offset)

    def obstacles(self):
        script = f"Import-Module {REPOSITORY}/plugins/module_utils/NvmefleetDisks.psm1; Get-BenchDisk | ConvertTo-Json"
        found = json.loads(sh(BIN / "pwsh", "-Command", script, env=os.environ | self.environment))
        return [" ".join(each["obstacles"]) for each in found]

    def commands(self):
        return (self.folder / "commands").read_text().splitlines() if (self.folder / "commands").exists() else []


@pytest.fixture
def windows(tmp_path):
    made = Windows(tmp_path / "windows")
    yield made
    (made.folder / "hold").unlink(missing_ok=True)


@pytest.fixture
def on_windows(play, windows):
    def run(playbook, *arguments, others=(), own=None, **variables):
        hosts = {"win": windows.variables | (own or {}), **dict.fromkeys(others)}
        path = REPOSITORY / f"playbooks/{playbook}.yml"
        return play(*arguments, playbook=path, hosts=hosts, environment=windows.environment, **variables)

    return run


@pytest.mark.long
def test_a_mixed_fleet_is_one_report_whose_rows_never_mix(on_windows, windows, tmp_path):
    selected = [{"serial": "A"}, {"serial": "B"}, {"serial": "C"}, {"file": "my scratch", "size": "8M"}]
    own = {"drives_select": selected, "nvmefleet_tuning": "production"}
    two = {"fio_matrix_points": [{"rw": "randread"}, {"rw": "randwrite", "depth": 16}]}
    played = on_windows("site", others=["linux"], own=own, **two)
    report = played.report
    assert (played.code, report["hosts"]["reported"], report["verdict"]) == (0, 2, "incomplete")
    rows = {(row["model"], row["name"], row["engine"], row["preconditioned"]): row for row in report["points"]}
    assert len(rows) == 7
    assert {row["drives"] for row in rows.values()} == {1}
    assert rows["P4800X", "randwrite-4k-qd16", "diskspd", True]["bounds_ns"]["p99"] == [19_000, 19_000]
    assert [each["drive"] for each in report["left_out"]] == ["C"]
    assert report["drives"][1]["driver"] == "stornvme 10.0.20348.1"
    assert "power_plan=high performance: active" in played.words
    fills = [line.split()[-2] for line in windows.commands() if line.endswith("#1") and "-B" in line]
    assert fills == ["-B0", f"-B{1000 * 2**17}", f"-B{SIZE - 2**17}"] * 2
    assert [line for line in windows.commands() if line.endswith(("#2", "#0"))] == [
        "-d1 -b4k -w0 -r -o1 -t1 -Sh -L -Rxml #2"
    ]
    assert (list(windows.state()["tasks"]), (tmp_path / "my scratch").exists()) == (["ScheduledDefrag"], False)


def test_any_doubt_is_an_obstacle(windows):
    doubts = [{flag: value} for flag in FLAGS for value in (True, None, "False")]
    doubts += [{"PartitionStyle": each} for each in ("MBR", "Unknown", None)] + [{"NumberOfPartitions": None}]
    doubts += [{"CanPool": False}, {"CanPool": None}, {"BusType": "iSCSI"}, {"BusType": "Spaces"}, {"Number": None}]
    doubts += [{"SerialNumber": each} for each in (" ", "twin", "twin ")]
    windows.change(disks=[disk(number, f"S{number}", **doubt) for number, doubt in enumerate([{}, *doubts])])
    for number in range(len(doubts) + 1):
        windows.write(number, 0, b"")
    assert list(map(bool, windows.obstacles())) == [False] + [True] * len(doubts)


def test_a_disk_that_linux_uses_whole_is_not_taken_for_empty(windows):
    windows.change(disks=[disk(number, f"S{number}") for number in range(4)])
    windows.write(0, 8192, bytes(range(256)) * 16)
    windows.write(1, 0, b"XFSB")
    windows.write(2, SIZE - 1, b"\1")
    ours, head, tail, unreadable = windows.obstacles()
    assert (ours, "holds data" in head, tail, "cannot be read" in unreadable) == ("", True, head, True)


@pytest.mark.long
def test_a_ladder_leaves_the_host_as_it_is(on_windows, windows):
    before = windows.state()
    own = {"nvmefleet_tuning": "benchmark", "kernel_tuning_reboot": True}
    played = on_windows("ladder", others=["linux"], own=own, ladder_steps=["governor"], fio_matrix_repeats=2)
    assert ("cannot run a ladder" in played.words, "Tune the running system" in played.words) == (True, True)
    assert windows.state() == before


def test_consent_does_not_override_the_guard_and_nothing_is_tuned(on_windows, windows, tmp_path):
    before, consent = windows.state(), {"drives_erase": ["C"], "drives_erase_signatures": ["C"]}
    played = on_windows("site", own={"drives_select": [{"serial": "C"}], **consent}, nvmefleet_tuning="benchmark")
    assert (played.code, "Refusing to write to C, disk 0: Windows does not call it" in played.words) == (2, True)
    assert (windows.state(), windows.commands(), (tmp_path / "state").exists()) == (before, [], False)


@pytest.mark.long
def test_the_host_goes_on_alone_and_asks_again_before_each_write(on_windows, windows):
    def lose_the_controller(controller):
        until(lambda: len(windows.commands()) == 2)
        os.killpg(controller.pid, signal.SIGKILL)
        windows.change(disks=[disk(1, "B"), disk(2, "A", PartitionStyle="GPT")])
        (windows.folder / "hold").unlink()
        until(lambda: len(list(windows.folder.parent.glob("state/win/runs/r1/*.result"))) == 3)

    (windows.folder / "hold").touch()
    on_windows("benchmark", meanwhile=lose_the_controller, **READ_THEN_WRITE)
    assert len(windows.commands()) == 2
    windows.change(disks=[disk(1, "B"), disk(2, "A")])
    played = on_windows("benchmark", **READ_THEN_WRITE)
    assert (played.code, len(played.report["points"])) == (0, 3)
    assert windows.commands()[2:] == ["-d1 -b4k -w100 -s -o1 -t1 -Sh -L -Rxml #2"]


def test_stopping_keeps_the_finished_points_and_removes_a_file_that_was_left(on_windows, windows, tmp_path):
    def leave(controller):
        until(lambda: len(windows.commands()) == 2)
        os.killpg(controller.pid, signal.SIGKILL)

    (windows.folder / "hold").touch()
    on_windows("benchmark", meanwhile=leave, **READ_THEN_WRITE)
    report = on_windows("stop").report
    assert [step["status"] for step in report["drives"][0]["steps"]] == ["done", "skipped", "skipped"]
    assert "stopped by stop.yml" in report["reasons"][0]
    (tmp_path / "left").write_text("ours")
    script = f"Import-Module {REPOSITORY}/plugins/module_utils/NvmefleetState.psm1; Register-BenchScratch"
    sh(BIN / "pwsh", "-Command", script, tmp_path / "state/win", tmp_path / "left")
    assert (on_windows("stop").code, (tmp_path / "left").exists()) == (0, False)


@pytest.mark.long
def test_tuning_is_checked_audited_proven_and_restored(on_windows, windows, tmp_path):
    def tune(*arguments, playbook="tune"):
        return on_windows(playbook, *arguments, nvmefleet_tuning="benchmark").words

    before = windows.state()
    assert "page_file=off: would change" in tune("--check")
    audit = tune(playbook="audit")
    assert ("hibernation=off: not set" in audit, "win A P4800X 210 MB yes idle" in audit) == (True, True)
    assert (windows.state(), (tmp_path / "state").exists()) == (before, False)
    output, tuned = tune(), windows.state()
    for words in (
        "indexing=off: unsupported",
        "page_file=off: pending reboot",
        "defragmentation=off: active",
        "Reboot them yourself",
    ):
        assert words in output
    assert tuned["plans"] == before["plans"] | {tuned["active"]: {LINK_POWER: 0, POWER_BUTTON: 0}}
    assert tuned["registry"] == {"PagingFiles": [""], "EnablePrefetcher": 0, "HibernateEnabled": 0}
    windows.change(boots=2)
    assert "page_file failed: Windows still uses a page file" in tune()
    windows.change(page_files=[])
    output = tune()
    assert ("changed=0" in output, "page_file=off: active" in output) == (True, True)
    windows.change(registry={"EnablePrefetcher": 0, "HibernateEnabled": 0})  # A value that has gone returns too.
    assert "page_file=as it was: pending reboot" in tune(playbook="restore")
    assert windows.state() == before | {"boots": 2, "page_files": []}


def test_a_plan_that_a_policy_overrules_fails_and_is_removed_again(on_windows, windows):
    windows.change(policy=BALANCED)
    before = windows.state()
    assert "Does a policy set it?" in on_windows("tune", nvmefleet_tuning="production").words
    assert (on_windows("restore").code, windows.state()) == (0, before)


def test_nothing_is_used_that_windows_powershell_lacks():
    scripts = [path for folder in ("plugins", "roles") for path in (REPOSITORY / folder).rglob("*.ps*1")]
    used = sh(BIN / "pwsh", REPOSITORY / "tests/support/powershell_uses.ps1", *scripts).splitlines()
    known = (REPOSITORY / "tests/support/powershell_5.1.txt").read_text().splitlines()
    assert (len(used) > 100, sorted(set(used) - set(known))) == (True, [])
