"""On real loop devices and files."""

import ctypes
import errno
import os
import random
import select
import stat
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import AbsentError, BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.process import run_together
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.fio_process import DriveFio
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.jobfile import Engine

from support.builders import points
from support.commands import sh, until
from support.guarding import claim_of, consented, find, held_open, helper, mounted

pytestmark = pytest.mark.usefixtures("_guarding_in_tmp_path")


def partition(loop):
    sh("sfdisk", "--quiet", loop.path, input="type=83\n")
    sh("partx", "--update", loop.path)
    return f"{loop.path}p1"


@contextmanager
def mounted_elsewhere(device, folder):
    sh("mkfs.ext4", "-q", device)
    with helper("unshare", "--mount", "sh", "-c", 'mount -o ro "$0" "$1" && echo ready && cat', device, folder):
        yield f"is mounted on {folder}"


MAP_AND_CLOSE = """
import ctypes, os, sys
descriptor = os.open(sys.argv[1], os.O_RDONLY)
ctypes.CDLL(None).mmap(None, 4096, 1, 1, descriptor, 0)
os.close(descriptor)
input("ready\\n")
"""


@contextmanager
def mapped(device, _folder):
    with helper(sys.executable, "-uc", MAP_AND_CLOSE, device) as process:
        yield rf"\(pid {process.pid}\)"


@contextmanager
def backing_a_loop(device, _folder):
    upper = sh("losetup", "--find", "--show", device).strip()
    try:
        yield f"backs {Path(upper).name}"
    finally:
        sh("losetup", "--detach", upper)


@pytest.mark.parametrize("whole", [True, False], ids=["disk", "partition"])
@pytest.mark.parametrize("use", [mounted, mounted_elsewhere, held_open, mapped, backing_a_loop])
def test_a_disk_in_use_is_refused_whatever_the_consent_and_its_user_is_named(loop, tmp_path, use, whole):
    (tmp_path / "mnt").mkdir()
    selector, everything = {"path": loop.path}, [loop.path]
    (stale,) = find(selector, everything, everything)
    (tmp_path / "by-id").symlink_to(loop.path)
    os.mknod(tmp_path / "other-node", stat.S_IFBLK | 0o600, os.stat(loop.path).st_rdev)
    with use(loop.path if whole else partition(loop), tmp_path / "mnt") as user:
        before = loop.checksum()
        for name in (str(tmp_path / "by-id"), str(tmp_path / "other-node")):
            with pytest.raises(BenchError, match=f"Refusing to write.*{user}"):
                find({"path": name}, everything, everything)
        with pytest.raises(BenchError, match=f"Refusing to write.*{user}"):
            find(selector, everything, everything, read_in_use=True)
        with pytest.raises(BenchError, match=user):
            claim_of(stale, writing=True)
        with pytest.raises(AbsentError, match=user):
            find(selector)
        (readable,) = find(selector, read_in_use=True)
        assert readable["in_use"]
        assert not readable["erase"]
        assert loop.checksum() == before


def test_a_user_that_was_killed_and_cannot_end_is_called_stuck(loop, make_loop, tmp_path):
    """A frozen filesystem holds it in the kernel, as a drive that has stopped answering holds fio."""
    other, frozen = make_loop(), tmp_path / "mnt"
    frozen.mkdir()
    sh("mkfs.ext4", "-q", other.path)
    with ExitStack() as undo:
        sh("mount", other.path, frozen)
        undo.callback(sh, "umount", frozen)
        script = 'exec 3<"$0" && echo ready && read -r _ && echo >"$1/file"'
        process = undo.enter_context(helper("sh", "-c", script, loop.path, frozen))
        sh("fsfreeze", "--freeze", frozen)
        undo.callback(sh, "fsfreeze", "--unfreeze", frozen)
        os.write(process.stdin.fileno(), b"\n")
        until(lambda: "(disk sleep)" in Path(f"/proc/{process.pid}/status").read_text())
        with pytest.raises(BenchError, match=rf"\(pid {process.pid}\)(?!, which)"):
            find({"path": loop.path}, [loop.path])
        process.kill()
        with pytest.raises(BenchError, match=rf"\(pid {process.pid}\), which was killed but is stuck in the kernel"):
            find({"path": loop.path}, [loop.path])


@pytest.mark.parametrize(
    ("prepare", "named"),
    [
        (lambda loop: sh("mkfs.ext4", "-q", loop.path), "ext4"),
        (lambda loop: sh("mkswap", loop.path), "swap"),
        (partition, "dos, partition loop"),
    ],
)
def test_data_at_rest_takes_a_second_consent(loop, prepare, named):
    (stale,) = find({"path": loop.path}, [loop.path])
    prepare(loop)
    with pytest.raises(BenchError, match=rf"holds data \({named}.*drives_erase_signatures"):
        find({"path": loop.path}, [loop.path])
    with pytest.raises(BenchError, match="holds data"):
        claim_of(stale, writing=True)
    assert not find({"path": loop.path}, signatures=[loop.path])[0]["erase"]
    assert find({"path": loop.path}, [loop.path], [loop.path])[0]["erase"]


def scribble(loop, offset, data=b"someone's data"):
    with open(loop.path, "r+b") as disk:
        disk.seek(offset, os.SEEK_END if offset < 0 else os.SEEK_SET)
        disk.write(data)


@pytest.mark.parametrize("offset", [8192, -8192])
def test_data_without_a_signature_that_came_after_our_run_takes_a_second_consent(loop, offset):
    claim = claim_of(consented(loop), writing=True)
    claim.admit(writing=True)
    claim.release()
    assert find({"path": loop.path}, [loop.path])[0]["holds"] == []
    scribble(loop, offset)
    with pytest.raises(BenchError, match="written since nvmefleet left it blank"):
        find({"path": loop.path}, [loop.path])
    assert find({"path": loop.path}, [loop.path], [loop.path])[0]["holds"]


def test_what_an_unfinished_run_left_is_not_taken_for_data_but_a_filesystem_is(loop):
    claim = claim_of(consented(loop), writing=True)
    claim.admit(writing=True)
    os.close(claim.descriptor)  # As when the runner is killed.
    # What random data has to hit for an Atari partition table: a size, and one plausible entry.
    scribble(loop, 0, random.Random(1).randbytes(0x1C2))
    scribble(loop, 0x1C2, (30000).to_bytes(4, "big") + b"\x01GEM" + (2).to_bytes(4, "big") + (900).to_bytes(4, "big"))
    assert "atari" in sh("wipefs", loop.path)
    assert find({"path": loop.path}, [loop.path])[0]["erase"]
    scribble(loop, -8192)
    with pytest.raises(BenchError, match="written since an nvmefleet run was cut short"):
        find({"path": loop.path}, [loop.path])
    sh("mkfs.ext4", "-qF", loop.path)
    with pytest.raises(BenchError, match=r"holds data \(ext4"):
        find({"path": loop.path}, [loop.path])


def test_what_another_process_wrote_during_our_run_is_not_zeroed_and_counts_as_data(loop):
    claim = claim_of(consented(loop), writing=True)
    claim.admit(writing=True)
    with held_open(loop.path), pytest.raises(BenchError, match="in use"):
        claim.admit(writing=True)
    scribble(loop, 0, random.Random(1).randbytes(4096))
    theirs = loop.checksum()
    claim.release()
    assert loop.checksum() == theirs
    with pytest.raises(BenchError, match="opened it during an nvmefleet run"):
        find({"path": loop.path}, [loop.path])


def test_a_scratch_file_in_memory_is_flagged(small_disk):
    assert find({"file": str(small_disk / "x"), "size": 2**20})[0]["drive"]["model"] == "scratch file in memory"


def test_a_process_whose_files_are_hidden_is_a_reason_to_refuse(loop, monkeypatch):
    listdir = os.listdir

    def hiding(path):
        if os.fsdecode(path) == f"/proc/{os.getppid()}/fd":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return listdir(path)

    monkeypatch.setattr(os, "listdir", hiding)
    with pytest.raises(BenchError, match="cannot tell whether it is in use"):
        find({"path": loop.path}, [loop.path])


def test_without_consent_there_is_no_descriptor_that_can_write(loop):
    (target,) = find({"path": loop.path})
    with pytest.raises(BenchError, match="not in drives_erase"):
        claim_of(target, writing=True)
    claim = claim_of(target, writing=False)
    with pytest.raises(BenchError, match="not claimed for writing"):
        claim.admit(writing=True)
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.write(claim.descriptor, b"x")
    claim.release()


def test_a_claim_keeps_others_out_and_notices_an_opener_before_the_next_write(loop):
    claim = claim_of(consented(loop), writing=True)
    try:
        with pytest.raises(subprocess.CalledProcessError):
            sh("mkfs.ext4", "-q", loop.path)
        with held_open(loop.path) as user, pytest.raises(BenchError, match=user):
            claim.admit(writing=True)
    finally:
        claim.release()


@contextmanager
def watched_as_by_udev(device):
    libc, in_close_write = ctypes.CDLL(None), 8
    with open(libc.inotify_init(), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), os.fsencode(device), in_close_write) > 0
        yield lambda: bool(select.select([events], [], [], 0)[0] and events.read(4096))


@pytest.mark.parametrize("may_make_nodes", [True, False])
def test_udev_is_not_woken_by_fio_but_by_the_end_of_the_claim(loop, tmp_path, monkeypatch, may_make_nodes):
    def refuse(*_arguments):
        raise PermissionError

    if not may_make_nodes:
        monkeypatch.setattr(os, "mknod", refuse)
    (step,) = points({"rw": "write", "runtime": 0.3})
    claim = claim_of(consented(loop), writing=True)
    with watched_as_by_udev(loop.path) as woken:
        try:
            fio = DriveFio("fio", claim, step, [Engine("psync")], [min(os.sched_getaffinity(0))], tmp_path / "fio")
            run_together([fio])
            assert fio.written_bytes() > 0
            assert any(Path(loop.path).read_bytes()[:4096])
            assert woken() == claim.fio_wakes_udev != may_make_nodes
            assert os.fstat(claim.for_fio()).st_nlink == (0 if may_make_nodes else 1)
        finally:
            claim.release()
        assert woken()


def descriptors_of(device):
    links = [link for link in Path("/proc/self/fd").iterdir() if link.exists()]
    return {int(link.name) for link in links if link.stat().st_rdev == os.stat(device).st_rdev}


def test_a_suspended_claim_has_no_descriptor_and_a_resumed_one_has_new_ones(loop):
    claim = claim_of(consented(loop), writing=True)
    assert {claim.for_fio(), claim.descriptor} == descriptors_of(loop.path)
    claim.suspend(writing=False)
    assert not descriptors_of(loop.path)
    with open(os.devnull), open(os.devnull), open(os.devnull):  # They take the numbers that became free.
        with pytest.raises(OSError, match="Bad file descriptor"):
            claim.for_fio()
        claim.resume()
        assert {claim.for_fio(), claim.descriptor} == descriptors_of(loop.path)
    claim.release()
    assert not descriptors_of(loop.path)


def test_a_loop_device_with_another_file_behind_it_is_another_drive(loop, tmp_path):
    (target,) = find({"path": loop.path}, [loop.path])
    loop.backing.rename(tmp_path / "other.img")
    with pytest.raises(BenchError, match="no longer on this host"):
        claim_of(target, writing=True)


def test_any_name_of_a_device_leads_to_it(loop, tmp_path):
    alias = tmp_path / "pci-0000:3b:00.0 #1;$x"
    alias.symlink_to(loop.path)
    (target,) = find({"path": str(alias)}, [str(alias)])
    assert (target["drive"]["path"], target["erase"]) == (loop.path, True)


def test_a_partition_is_not_a_drive(loop):
    with pytest.raises(BenchError, match="Only whole drives"):
        find({"path": partition(loop)})
