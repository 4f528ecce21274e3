"""The guests as site.yml left them. These tests only look."""

testinfra_hosts = ["ansible://optane_hosts"]


def test_there_was_one_reboot(root):
    assert len(root("journalctl --list-boots --quiet").splitlines()) == 2


def test_rcu_callbacks_are_offloaded(root):
    assert "Offload RCU callbacks from CPUs: 0-1." in root("dmesg")
    assert {"rcuop/0", "rcuop/1"} <= set(root("cat /proc/[0-9]*/comm 2>/dev/null || true").split())


def test_poll_queues_are_active_and_bounded_by_the_cores(root):
    assert root("cat /sys/module/nvme/parameters/poll_queues") == "2"
    assert "2/0/2 default/read/poll queues" in root("dmesg")
    assert set(root("cat /sys/class/nvme/*/nvme*/queue/io_poll").split()) == {"1"}


def test_the_other_boot_arguments_are_untouched(root):
    assert "console=tty0 console=ttyS0 quiet rcu_nocbs=0-1" in root("cat /proc/cmdline")


def test_the_governor_is_performance(root):
    assert root("cat /sys/devices/system/cpu/cpufreq/policy*/scaling_governor").split() == ["performance"] * 2


def test_irqbalance_is_off(host):
    assert host.package("irqbalance").is_installed
    assert not host.service("irqbalance").is_running
    assert not host.service("irqbalance").is_enabled


def test_the_originals_are_saved(root):
    originals = root("cat /var/lib/nvmefleet/originals.json")
    assert '/policy0/scaling_governor": "schedutil"' in originals
    assert "zzz-nvmefleet" not in root("lsinitramfs /var/lib/nvmefleet/backups/boot_initrd.img-*")


def test_the_drive_with_a_filesystem_is_byte_for_byte_unchanged(root):
    assert root("sha256sum --check /root/data.sha256").endswith("-DATA: OK")
    assert root("blkid -p -o value -s TYPE /dev/disk/by-id/nvme-*-DATA") == "ext4"


def test_depth_1_is_polled_and_depth_16_is_not(report):
    assert report()["verdict"] == "pass"
    rows = {row["name"]: row for row in report()["points"]}
    assert {(row["drives"], row["preconditioned"]) for row in rows.values()} == {(2, True)}
    for rw in ("randread", "randwrite"):
        shallow, deep = rows[f"{rw}-4k-qd1"], rows[f"{rw}-4k-qd16"]
        assert (shallow["completion"], shallow["engine"]) == ("polled", "io_uring")
        assert shallow["max_interrupts_per_io"] == 0  # Not even for udev's reads.
        assert deep["max_interrupts_per_io"] > 0.05
        assert deep["completion"] == "interrupt"


def test_the_drives_are_described_with_and_without_multipath(report):
    plain, multipath = report()["drives"]
    assert ["c" in drive["queues"][0] for drive in (plain, multipath)] == [False, True]
    for drive in (plain, multipath):
        assert (drive["model"], drive["pci_id"], drive["behind"]) == ("QEMU NVMe Ctrl", "1b36:0010", "root port")
        assert drive["link"]["width"] >= 1
        assert drive["smart_before"]["temperature_c"] == 50
        assert drive["smart_after"]["bytes_written"] - drive["smart_before"]["bytes_written"] > 2 * drive["size_bytes"]


def test_what_an_emulated_cpu_lacks_is_unsupported(report):
    states = {each["name"]: each["state"] for each in report()["settings"]}
    assert {name for name, state in states.items() if state != "active"} == {"smt", "turbo", "idle_states"}
    assert {states[name] for name in ("smt", "turbo", "idle_states")} == {"unsupported"}
    assert states["boot_args"] == states["irq_affinity"] == "active"
