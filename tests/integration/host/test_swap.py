"""Swap and paging. mkswap and the guard are real, on loop devices. swapon is a stand-in: the lab has the real one."""

import os
import re
import shlex
import subprocess

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.process import run_together
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives import guard
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.ledger import Ledger
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.targets import Consent, find_targets
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.fio_process import Fio
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.jobfile import Engine, job_file
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.meminfo import swap_areas
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import editing
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.runtime import apply_settings
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.swap import make_swap, remove_swap
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.tuning_inputs import UNDONE

from support.builders import loop_target, points
from support.commands import sh
from support.swapping import PAGING


@pytest.fixture
def edit(system, store):
    def run(change, *arguments, check=False):
        with editing(system, store.folder, check) as editor:
            outcomes = change(editor, *arguments)
        return [(each["state"], each["detail"]) for each in outcomes], editor

    return run


def areas(system):
    return {area.path: area.priority for area in swap_areas(system)}


def files(system):
    return sorted(path.name for path in system.path("/etc").rglob("*"))


def test_swap_is_made_by_its_uuid_once_and_removed_whole(system, edit, loop):
    before = loop.checksum(), files(system)
    assert edit(make_swap, [loop_target(loop)], 10, check=True)[0] == [("would change", "1 drive")]
    assert (loop.checksum(), files(system), areas(system)) == (*before, {})
    assert edit(make_swap, [loop_target(loop)], 10)[0] == [("active", "1 drive")]
    uuid, made = sh("blkid", "-p", "-s", "UUID", "-o", "value", loop.path).strip(), loop.checksum()
    (link,) = system.path("/etc/systemd/system/swap.target.wants").iterdir()
    assert f"What=/dev/disk/by-uuid/{uuid}\nPriority=10" in system.read(str(link.readlink()))
    assert (edit(make_swap, [loop_target(loop)], 10)[1].diff, edit(make_swap, [], 10)[1].diff) == ([], [])
    assert (edit(make_swap, [], 5)[0][0][0], areas(system), loop.checksum()) == ("active", {loop.path: 5}, made)
    outcomes, editor = edit(remove_swap)
    assert (outcomes, editor.originals, areas(system), loop.checksum(), files(system)) == ([], {}, {}, *before)


def test_our_swap_is_never_written_even_while_it_is_off(system, edit, loop, store):
    edit(make_swap, [loop_target(loop)], 10)
    system.run("swapoff", loop.path)
    with pytest.raises(BenchError, match="it is swap that"):
        guard.claim(system, Ledger(store.folder / "another"), loop_target(loop, erase_signatures=True), writing=True)
    with pytest.raises(BenchError, match=r"No drive to measure.*restore\.yml"):
        find_targets(system, [{"path": loop.path}], Consent([loop.path], [loop.path], False), store.folder)
    (target,), _left_out = find_targets(system, [{"path": loop.path}], Consent([loop.path], [], True), store.folder)
    assert not target["erase"]


@pytest.mark.parametrize("maker", [("mkfs.ext4", "-q"), ("mkswap", "-L", "theirs")])
def test_a_drive_that_holds_something_else_is_neither_made_swap_nor_wiped(system, edit, loop, maker):
    edit(make_swap, [loop_target(loop)], 10)
    system.run("swapoff", loop.path)
    sh(*maker, *["-F"] * (maker[0] != "mkswap"), loop.path)
    theirs = loop.checksum()
    ((state, detail),) = edit(make_swap, [loop_target(loop)], 10)[0]
    assert (state, "it holds data" in detail) == ("failed", True)
    assert (edit(remove_swap)[0], loop.checksum(), files(system)) == ([], theirs, ["system", "systemd"])


def test_a_header_that_outlives_a_new_partition_table_is_not_our_swap(system, edit, loop):
    edit(make_swap, [loop_target(loop)], 10)
    system.run("swapoff", loop.path)
    sh("sfdisk", "--wipe=never", "--no-reread", loop.path, input="label: dos\n,")
    theirs = loop.checksum()
    assert [edit(make_swap, targets, 10)[0][0][0] for targets in ([], [loop_target(loop)])] == ["failed"] * 2
    outcomes, editor = edit(remove_swap)
    assert (outcomes, areas(system), loop.checksum(), files(system)) == ([], {}, theirs, ["system", "systemd"])
    assert "is no longer that swap" in editor.warnings[0]


def test_the_boot_check_passes_only_while_the_drive_shows_swap_alone(system, edit, loop):
    edit(make_swap, [loop_target(loop)], 10)
    units = system.path("/etc/systemd/system")
    (swap,) = units.glob("*.swap")
    check = (units / re.search("Requires=(.*)", swap.read_text())[1]).read_text()
    command = re.search("ExecStart=(.*)", check)[1].replace("$$", "$")

    def passes(path):
        arguments = shlex.split(re.sub("/dev/disk/by-uuid/[0-9a-f-]+", path, command))
        return subprocess.run(arguments, check=False).returncode == 0

    assert (passes(loop.path), passes(str(units / "absent"))) == (True, False)
    sh("sfdisk", "--wipe=never", "--no-reread", loop.path, input="label: dos\n,")
    assert not passes(loop.path)


def test_restoring_finds_our_swap_without_the_state_folder(system, edit, loop, store):
    before = loop.checksum(), files(system)
    edit(make_swap, [loop_target(loop)], 10)
    (store.folder / "originals.json").unlink()
    assert (edit(remove_swap)[0], areas(system), loop.checksum(), files(system)) == ([], {}, *before)


def test_a_swap_drive_that_is_absent_stays_on_record(system, edit, loop, monkeypatch):
    blank = loop.checksum()
    edit(make_swap, [loop_target(loop)], 10)
    system.run("swapoff", loop.path)
    with monkeypatch.context() as patch:
        patch.setattr(f"{make_swap.__module__}.list_disks", lambda _system: [])
        assert "no longer on this host" in edit(remove_swap)[1].warnings[0]
    assert (edit(remove_swap)[1].originals, loop.checksum()) == ({}, blank)


@pytest.mark.parametrize(("given", "meant"), [("", "none"), ("auto", "none"), ("UUID=1", "UUID=1")])
def test_an_initramfs_never_chooses_our_swap_to_resume_from(system, edit, loop, given, meant):
    system.put("/etc/initramfs-tools/conf.d/resume", f"RESUME={given}")
    before = files(system)
    edit(make_swap, [loop_target(loop)], 10)
    script = 'for each in "$0"/*; do . "$each"; done; echo $RESUME'
    assert sh("sh", "-ec", script, system.path("/etc/initramfs-tools/conf.d")).strip() == meant
    assert (edit(remove_swap)[0], files(system)) == ([], before)


def test_swap_goes_off_only_if_its_pages_fit(system, edit, loop):
    system.put("/swap", "")
    system.add_swap("/swap", 3, used_kb=2 * 2**20)
    assert edit(apply_settings, {"other_swap": "off"})[0][0][0] == "unsupported"
    edit(make_swap, [loop_target(loop)], 10)
    ((state, detail),) = edit(apply_settings, {"other_swap": "off"})[0]
    assert (state, "2.15 GB of pages" in detail, areas(system)) == ("failed", True, {"/swap": 3, loop.path: 10})
    system.put_memory(MemTotal=64, MemAvailable=9)
    assert (edit(apply_settings, {"other_swap": "off"})[0], areas(system)) == ([("active", "")], {loop.path: 10})
    edit(apply_settings, UNDONE["swap_tuning"]["runtime"])
    system.run("swapoff", loop.path)
    system.add_swap(loop.path, 10, used_kb=3 * 2**20)
    assert (edit(remove_swap)[0][0][0], areas(system)) == ("failed", {"/swap": 3, loop.path: 10})
    assert "swap" in sh("blkid", "-p", loop.path)


def test_uneven_sockets_a_rival_priority_and_lost_encryption_are_warned_of(system, edit, loop, monkeypatch):
    monkeypatch.setattr(f"{make_swap.__module__}.drives_by_socket", lambda _system, _drives: [1, 0])
    system.add_swap("/dev/zram0", 100)
    system.add_swap("/dev/dm-99", -2)
    system.put("/sys/class/block/dm-99/dm/uuid", "CRYPT-PLAIN-swap")
    uneven, rival, plain = edit(make_swap, [loop_target(loop)], 10)[1].warnings
    assert "nvmefleet creates is not encrypted" in plain
    assert ("1 and 0 swap drives" in uneven, "/dev/zram0 is swap at priority 100" in rival) == (True, True)


@pytest.mark.parametrize(
    ("rw", "fill", "reported"),
    [("randread", "write", "read"), ("randwrite", "read", "write")],
    ids=["the fill", "the accesses, with the fill disarmed"],
)
def test_fio_reaches_every_page_and_reports_only_the_accesses(tmp_path, rw, fill, reported):
    (step,) = points({**PAGING, "rw": rw, "runtime": 1})
    memory = {"kind": "memory", "size_bytes": 2**18}
    (tmp_path / "pages").write_bytes(bytes(memory["size_bytes"]))
    jobs = job_file(step, memory, str(tmp_path / "pages"), [Engine("mmap")], [min(os.sched_getaffinity(0))])
    fio = Fio(["fio"], jobs.replace("rw=write\n", f"rw={fill}\n"), step, memory, tmp_path / "step")
    run_together([fio])
    assert (list(fio.results()[0].directions), bytes(4096) in (tmp_path / "pages").read_bytes()) == ([reported], False)
