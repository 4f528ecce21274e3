"""A disk that is in use is refused, by whichever name it is selected."""

import json

import pytest
from guest_tools import RESULTS, by_id, on

USES = {
    "swap": ("mkswap $D && swapon $D", "swapoff $D", "is swap"),
    "lvm": ("vgcreate -y vg $D && lvcreate -y -L 8M -n lv vg", "vgchange -an vg", "is part of vg-lv"),
    "md": ("mdadm --create /dev/md7 --run --force -l 1 -n 1 $D && sleep 3", "mdadm --stop /dev/md7", "is part of md7"),
    "luks": (
        "echo key | cryptsetup luksFormat -q --type luks1 --pbkdf-force-iterations 1000 $D"
        " && echo key | cryptsetup open $D safe",
        "cryptsetup close safe",
        "is part of safe",
    ),
    "zfs": (
        "systemd-run -u zfs zfs-fuse -n && sleep 8 && zpool create -f -m none pool $D",
        "zpool export pool; systemctl stop zfs",
        "is open in zfs-fuse",
    ),
}


def try_every_name(play, tmp_path, drive, user):
    """In one run: the guest as several hosts, each selecting the drive by another name, with and without consent."""
    device, serial = by_id("nvmeroot", drive), f"NVMEROOT-{drive}"
    wwid, *paths = on(
        "nvmeroot",
        f"""
        cat /sys/block/$(basename $(realpath {device}))/wwid; realpath {device}
        udevadm info --root --query=symlink {device} | tr ' ' '\\n' | grep -E 'by-path|Ctrl_{serial}$'
    """,
    ).split()
    selectors = [{"serial": serial}, {"wwid": wwid}, *({"path": path} for path in paths)]
    guests = json.loads((RESULTS.parent / "inventory/guests.json").read_text())["optane_hosts"]["hosts"]
    consents = [[wwid if index % 2 else serial] for index in range(len(selectors))]
    hosts = {
        f"name{index}": {"drives_select": [selector], "drives_erase": consent, "drives_erase_signatures": consent}
        for index, (selector, consent) in enumerate([*zip(selectors, consents, strict=True), (selectors[0], [])])
    }
    inventory = {"optane_hosts": {"hosts": {name: {**guests["nvmeroot"], **own} for name, own in hosts.items()}}}
    (tmp_path / "names.json").write_text(json.dumps(inventory))
    code, _output, changed = play(
        "benchmark", "-i", tmp_path / "names.json", "-l", "name*", "-f", "2", nvmefleet_run_id=f"used-{tmp_path.name}"
    )
    assert len(selectors) >= 5
    assert (code, changed) == (2, dict.fromkeys(hosts, 0))
    missing = json.loads((RESULTS / f"used-{tmp_path.name}/report.json").read_text())["hosts"]["missing"]
    assert [user in each["reason"] for each in missing] == [True] * len(hosts)
    assert ["Refusing to write" in each["reason"] for each in missing] == [True] * len(selectors) + [False]


@pytest.mark.parametrize("use", USES)
def test_a_disk_in_use_is_not_written_by_any_name(play, tmp_path, use):
    begin, end, user = USES[use]
    spare = f"D=$(realpath {by_id('nvmeroot', 'SPARE')}); "
    checksum = spare + "sync; sleep 2; dd if=$D iflag=direct bs=4k count=16385 status=none | md5sum"
    on("nvmeroot", f"{spare} blkdiscard -f $D && {begin}")
    try:
        before = on("nvmeroot", checksum)
        try_every_name(play, tmp_path, "SPARE", user)
        assert on("nvmeroot", checksum) == before
    finally:
        on("nvmeroot", spare + end)


def test_the_root_disk_is_refused(play, tmp_path):
    try_every_name(play, tmp_path, "ROOT", "is mounted on /")
