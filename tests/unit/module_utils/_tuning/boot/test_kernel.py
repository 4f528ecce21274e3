"""Boot settings, on copied trees with stand-ins for the boot tools. The lab runs Debian's real ones."""

import errno
import itertools
import os
import re
import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common import files
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.boot import cmdline
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.boot.initramfs import OPTIONS_FILE
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.boot.reboot import RebootProof, check_bootable
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import Editor

from support.boot_hosts import NEW, PARAMETER, RUNNING, STOCK, UNDO, boot_files, both, build_script, entry, reboot, tune


@pytest.mark.parametrize("family", ["debian", "rhel"])
def test_tune_reboot_prove_and_undo(request, family):
    tree = request.getfixturevalue(family)
    stock, stock_files = tree.snapshot(), boot_files(tree)
    assert tune(tree, check=True) == (both("pending reboot"), True)
    assert tree.snapshot() == stock
    assert tune(tree) == (both("pending reboot"), True)
    assert tune(tree) == (both("pending reboot"), False)
    assert cmdline.with_keys(entry(tree).split(), {"rcu_nocbs", "nvme.poll_queues"}) == ["rcu_nocbs=0-11"]
    assert ["poll_queues=4" in tree.read(image) for image in tree.glob("/boot/init*")] == [False, True, True]
    assert [tree.read(backup) for backup in tree.glob("/state/backups/boot_init*")] == ["stock", "stock"]
    reboot(tree)
    assert tune(tree) == tune(tree, check=True) == (both("active"), False)

    assert tune(tree, rcu_nocbs=False, poll_queues=0) == (both("pending reboot"), True)
    reboot(tree)
    assert tune(tree, **UNDO) == ({}, False)
    assert boot_files(tree) == stock_files
    assert not tree.exists("/etc/modprobe.d")
    assert tree.glob("/state/backups/*") == []


def test_one_reboot_for_each_wanted_value_and_then_it_has_failed(debian):
    tune(debian)
    reboot(debian, obey=False)
    assert tune(debian) == tune(debian) == (both("failed"), False)
    assert tune(debian, poll_queues=2)[0] == {"rcu_nocbs": "failed", "poll_queues": "pending reboot"}


def test_the_command_line_alone_proves_nothing(debian):
    debian.put("/proc/cmdline", "rcu_nocbs=0-11")
    debian.put(PARAMETER, 4)
    assert tune(debian)[0] == both("pending reboot")


@pytest.mark.parametrize(("arguments", "queues"), [([], 6), (["nr_cpus=2"], 2)])
def test_poll_queues_never_exceed_the_cores(debian, arguments, queues):
    tune(debian, poll_queues=64, boot_args=arguments)
    assert debian.read(OPTIONS_FILE).endswith(f"poll_queues={queues}")
    assert f"64 was lowered to {queues}" in debian.details


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (f"/lib/modules/{NEW}/modules.builtin", "kernel/drivers/nvme/host/nvme.ko"),
        ("/etc/modprobe.d/zzzz.conf", "options nvme poll_queues=1"),
        ("/etc/default/grub", "GRUB_CMDLINE_LINUX=nvme.poll_queues=1"),
    ],
)
def test_where_modprobe_would_be_ignored_a_boot_argument_is_used(debian, name, content):
    debian.put(name, content)
    debian.run("grub-mkconfig", "-o", str(debian.path("/boot/grub/grub.cfg")))
    tune(debian)
    assert re.findall(r"nvme.poll_queues=\d", entry(debian)) == ["nvme.poll_queues=4"]
    assert debian.read(f"/boot/initrd.img-{NEW}") == "stock"
    reboot(debian)
    assert tune(debian) == (both("active"), False)


def test_only_our_keys_change_and_each_has_one_value(debian):
    override = 'GRUB_CMDLINE_LINUX_DEFAULT="rcu_nocbs=1 rcu-nocbs=2 rcu_nocb_poll my_rcu_nocbs=3 iommu=on"'
    debian.put("/etc/default/grub.d/hetzner.cfg", override)
    tune(debian, boot_args=["iommu=pt"])
    assert entry(debian) == f"{STOCK} rcu_nocb_poll my_rcu_nocbs=3 rcu_nocbs=0-11 iommu=pt"


def test_an_argument_that_is_dropped_waits_for_a_reboot_too(debian):
    tune(debian, boot_args=["a=1", "b=2"])
    reboot(debian)
    for changed in (True, False):
        assert tune(debian, boot_args=["a=1"]) == ({**both("active"), "boot_args": "pending reboot"}, changed)
    reboot(debian)
    assert set(tune(debian, boot_args=["a=1"])[0].values()) == {"active"}


def test_a_later_override_stops_the_run_with_the_boot_files_as_they_were(debian):
    debian.put("/etc/default/grub.d/zzzz.cfg", "GRUB_CMDLINE_LINUX_DEFAULT=quiet")
    before = boot_files(debian)
    assert tune(debian, poll_queues=0)[0] == {"boot_configuration": "failed"}
    assert "do not end up with rcu_nocbs=0-11" in debian.details
    assert boot_files(debian) == before


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('echo half >"$2"; echo "lz4 failed" >&2; exit 1', "lz4 failed"),
        ('echo junk >"$2"', "has no init"),
        (build_script("false"), "loads nvme without"),
        (build_script("true"), "No space left"),
    ],
)
def test_a_bad_initramfs_or_a_full_boot_leaves_the_old_image(debian, monkeypatch, script, message):
    copy = shutil.copyfileobj

    def onto_full_boot(source, destination):
        copy(source, destination)
        if source.name.endswith(".draft"):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files.shutil, "copyfileobj", onto_full_boot)
    debian.program("mkinitramfs", script)
    before = boot_files(debian)
    assert tune(debian)[0] == {"boot_configuration": "failed"}
    assert message in debian.details
    assert boot_files(debian) == before


def test_what_the_kernel_lacks_is_unsupported_and_no_change(debian):
    debian.put(f"/boot/config-{RUNNING}", "# CONFIG_RCU_NOCB_CPU is not set")
    debian.path(PARAMETER).unlink()
    assert tune(debian) == (both("unsupported"), False)
    assert "CONFIG_RCU_NOCB_CPU" in debian.details


def test_threads_alone_prove_nothing_either(debian):
    debian.put("/proc/cmdline", "rcu_nocbs=2-3")
    for cpu in range(12):
        debian.put(f"/proc/{100 + cpu}/comm", f"rcuop/{cpu}")
    assert tune(debian)[0]["rcu_nocbs"] == "pending reboot"
    assert "2 of 12 CPUs" in debian.details


def test_a_recovery_entry_never_loses_its_console(debian):
    tune(debian, boot_args=["console=ttyS1"])
    assert (
        debian.read("/boot/grub/grub.cfg").count("console=") == debian.read("/boot/grub/grub.cfg").count("ttyS1") == 2
    )


def test_the_old_initramfs_stays_in_reach_until_the_host_has_booted(debian):
    tune(debian)
    tune(debian, poll_queues=2)
    assert [debian.read(name) for name in debian.glob("/boot/nvmefleet-fallback-*")] == ["stock", "stock"]
    reboot(debian)
    tune(debian, poll_queues=2)
    assert debian.glob("/boot/nvmefleet-fallback-*") == []


def test_an_initramfs_that_loses_a_loaded_driver_or_a_tool_for_the_root_is_refused(debian):
    drivers = [
        f"usr/lib/modules/{RUNNING}/kernel/drivers/{name}.ko.xz" for name in ("md/dm-mod", "scsi/unloaded", "net/e1000")
    ]
    debian.put(f"/boot/initrd.img-{RUNNING}", "\n".join([*drivers, "usr/sbin/cryptsetup"]))
    debian.put("/proc/modules", "dm_mod 1 0 - Live\ne1000 1 1 - Live")
    assert tune(debian)[0] == {"boot_configuration": "failed"}
    assert "lacks cryptsetup, dm_mod, which" in debian.details


@pytest.mark.parametrize("family", ["debian", "rhel"])
def test_a_host_whose_default_entry_has_no_kernel_is_not_rebooted(request, family):
    tree = request.getfixturevalue(family)
    editor = Editor(tree, tree.path("/state"), check=True)
    check_bootable(editor)
    for name in ("/boot/vmlinuz", f"/boot/vmlinuz-{NEW}"):
        tree.path(name).write_text("")
    with pytest.raises(BenchError, match="Not rebooting: the default boot entry needs /boot/vmlinuz"):
        check_bootable(editor)


def test_a_drive_that_is_gone_after_the_reboot_is_named_also_after_another_reboot(debian):
    proof = RebootProof(debian, debian.path("/state"))
    proof.expect()
    assert not proof.is_outstanding
    reboot(debian, obey=False)
    proof.check_drives_are_back(wait_s=0)
    debian.path("/sys/block/nvme0n1").unlink()
    for _reboot in range(2):
        with pytest.raises(BenchError, match="Lost at the reboot: the drive A "):
            proof.check_drives_are_back(wait_s=0)
        proof.expect()
        reboot(debian, obey=False)
    proof.settle()
    assert not proof.is_outstanding


@pytest.mark.parametrize(
    ("by_hand", "lost"),
    [
        ("root=/dev/vda1 cryptdevice=/dev/vda2:root", "cryptdevice=/dev/vda2:root"),
        ("root=/dev/vda1 rootflags=subvol=@", "rootflags=subvol=@"),
        ("root=LABEL=other", "root=LABEL=other"),
        ("root=/dev/vda1\ninitrd /initrd.img", "its initramfs"),
        ("root=LABEL=same nomodeset", None),
    ],
)
def test_what_a_grub_cfg_that_was_edited_by_hand_needs_to_boot_is_not_generated_away(debian, by_hand, lost):
    for label, device in (("same", "/dev/vda1"), ("other", "/dev/vdb1")):
        debian.put(device, "")
        debian.link(f"/dev/disk/by-label/{label}", device)
    debian.put("/boot/grub/grub.cfg", f"linux /vmlinuz {by_hand}")
    before = boot_files(debian)
    states = tune(debian, poll_queues=0)[0]
    if lost:
        assert (states, boot_files(debian)) == ({"boot_configuration": "failed"}, before)
        assert f"would remove {lost} from" in debian.details
    else:
        assert (states, "had nomodeset, which" in debian.details) == ({"rcu_nocbs": "pending reboot"}, True)


def test_undoing_before_the_reboot_leaves_no_fallback(debian):
    before = boot_files(debian)
    tune(debian)
    tune(debian, **UNDO)
    assert boot_files(debian) == before


@pytest.mark.parametrize("family", ["debian", "rhel"])
def test_undoing_after_several_values_gives_the_first_originals(request, family):
    tree = request.getfixturevalue(family)
    stock_entry = entry(tree)
    for queues, arguments in ((4, ["console=ttyS1"]), (2, ["a=1"]), (1, ["a=2", "console=ttyS2"])):
        tune(tree, poll_queues=queues, boot_args=arguments)
        reboot(tree)
    tune(tree, **UNDO)
    assert entry(tree) == stock_entry
    assert not any("poll_queues" in tree.read(image) for image in tree.glob("/boot/init*"))


@pytest.mark.parametrize("family", ["debian", "rhel"])
def test_undoing_after_dying_at_any_write_leaves_nothing_of_ours(request, family):
    tree = request.getfixturevalue(family)
    stock_entry, stock_etc, replace = entry(tree), tree.snapshot("/etc"), os.replace
    for writes in itertools.count():
        child = os.fork()
        if not child:
            left = iter(range(writes))
            files.os.replace = lambda *names, left=left: os._exit(9) if next(left, None) is None else replace(*names)
            try:
                tune(tree, boot_args=["console=ttyS1"])
            finally:
                os._exit(0)
        died = os.waitpid(child, 0)[1] != 0
        assert "failed" not in tune(tree, **UNDO)[0].values()
        assert entry(tree) == stock_entry
        assert not any("poll_queues" in tree.read(image) for image in tree.glob("/boot/init*"))
        left_behind = {name: text for name, text in tree.snapshot("/etc").items() if not name.endswith(".tmp")}
        assert left_behind == stock_etc
        if not died:
            break
    assert writes > 10


def test_what_an_administrator_changed_in_between_stays(debian):
    tune(debian)
    debian.put("/etc/default/grub", "GRUB_CMDLINE_LINUX=theirs")
    debian.run("grub-mkconfig", "-o", str(debian.path("/boot/grub/grub.cfg")))
    debian.put(f"/boot/initrd.img-{NEW}", "rebuilt by an upgrade, with poll_queues=4")
    debian.put("/etc/modprobe.d/theirs.conf", "blacklist pcspkr")
    tune(debian, **UNDO)
    assert entry(debian) == "theirs"
    assert debian.glob("/etc/modprobe.d/*") == ["/etc/modprobe.d/theirs.conf"]
    assert [debian.read(f"/boot/initrd.img-{name}") for name in (RUNNING, NEW)] == ["stock", "init\nlib/nvme.ko"]
