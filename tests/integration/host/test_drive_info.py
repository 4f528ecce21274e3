import os

from ansible_collections.nvmefleet.bench.plugins.module_utils._backends.drive_info import nvme_info

from support.commands import sh


def test_a_mounted_drive_and_then_an_idle_one(tree, store, loop, tmp_path):
    """The copied tree's NVMe drive is a loop device, seen with the real /proc and wipefs."""
    number = os.stat(loop.path).st_rdev
    tree.add_nvme(0, "A")
    tree.put_all("/sys/block/nvme0n1", dev=f"{os.major(number)}:{os.minor(number)}", size=32768)
    tree.path("/proc").symlink_to("/proc")
    tree.path("/dev").mkdir()
    tree.path("/dev/nvme0n1").symlink_to(loop.path)
    tree.program("wipefs", 'exec wipefs "$@"')
    sh("mkfs.ext4", "-q", loop.path)
    (tmp_path / "data").mkdir()
    sh("mount", "-o", "ro", loop.path, tmp_path / "data")
    try:
        (mounted,) = nvme_info(tree, store)
    finally:
        sh("umount", tmp_path / "data")
    assert f"nvme0n1 is mounted on {tmp_path}/data" in mounted["users"]
    before = loop.checksum()
    (idle,) = nvme_info(tree, store)
    assert (idle["users"], idle["contents"], list(idle["unknown"])) == ([], ["ext4"], ["smart"])
    assert loop.checksum() == before
