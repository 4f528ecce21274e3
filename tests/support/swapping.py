"""A host with stand-ins for its memory and swap."""

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System

from support.trees import Tree

PAGING = {"paging": True, "rw": "randwrite", "numjobs": 2}


class Host(Tree):
    """This machine's disks, with a tree's memory, swap and /etc."""

    def path(self, name):
        own = name.startswith(("/etc", "/run", "/proc/swaps", "/proc/meminfo", "/proc/sys", "/sys/kernel", "/swap"))
        own |= "/dm-99/" in name
        return super().path(name) if own else System().path(name)

    def glob(self, pattern):
        return System().glob(pattern)

    def resolve(self, name):
        return System().resolve(name)

    def put_memory(self, **gib):
        self.put("/proc/meminfo", "\n".join(f"{name}: {int(size * 2**20)} kB" for name, size in gib.items()))

    def add_swap(self, path, priority, used_kb=0):
        self.put("/proc/swaps", f"{self.read('/proc/swaps') or 'Filename'}\n{path} file 9 {used_kb} {priority}")

    def run(self, program, *arguments, **options):
        if program == "swapon":
            return self.add_swap(arguments[-1], arguments[0].partition("=")[2] or -2)
        if program == "swapoff":
            lines = self.read("/proc/swaps").split("\n")
            return self.put("/proc/swaps", "\n".join(line for line in lines if line.split()[0] != arguments[0]))
        return "" if program == "systemctl" else super().run(program, *arguments, **options)


@pytest.fixture
def system(tmp_path):
    made = Host(tmp_path / "root")
    made.put_memory(MemTotal=64, MemAvailable=8, SwapTotal=375, SwapFree=375)
    made.put("/proc/sys/kernel/random/boot_id", "boot-1")
    for folder in ("/run/systemd/system", "/etc/systemd/system"):
        made.path(folder).mkdir(parents=True)
    return made
