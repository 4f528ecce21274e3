#!/usr/bin/env python3
"""Stands in for spdk_nvme_perf. It does no I/O, but refuses a drive that is not bound, or a host without huge pages."""

import argparse
import os
import re
import sys
import time
from pathlib import Path


def report(device, core, depth, size, seconds):
    """In the layout of SPDK 24.01. One I/O in a hundred takes 20 us, and the others 10."""
    iops = depth * 1e6 / 10.1
    count = round(iops * seconds / 100)
    rates = f"{iops:10.2f} {iops * size / 2**20:10.2f}      10.10      10.00      20.00"
    heading = f"for {device:43} from core {core}:"
    return f"""\
Device Information                     :       IOPS      MiB/s    Average        min        max
{device} from core {core:2}: {rates}
{"=" * 56}
Total                                  : {rates}

Summary latency data {heading}
 50.00000% :    10.031us
 99.00000% :    10.031us
 99.90000% :    20.063us

Latency histogram {heading}
       Range in us     Cumulative    IO count
    9.969 -    10.031:   99.0000%  ({99 * count:9})
   19.938 -    20.063:  100.0000%  ({count:9})
"""


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for flag in "qotaM":
        parser.add_argument(f"-{flag}", type=int, required=flag in "qot", default=0)
    for flag in "rcw":
        parser.add_argument(f"-{flag}", required=True)
    parser.add_argument("-L", action="count", required=True)
    given = parser.parse_args()
    address, namespace = re.fullmatch(r"trtype:PCIe traddr:(\S+) ns:(\d+)", given.r).groups()
    if Path(f"/sys/bus/pci/devices/{address}/driver").resolve().name not in ("vfio-pci", "uio_pci_generic"):
        sys.exit("No valid NVMe controllers found")
    if re.search(r"HugePages_Free: +0\n", Path("/proc/meminfo").read_text()):
        sys.exit("No free hugepages")
    core = int(given.c, 16).bit_length() - 1
    os.sched_setaffinity(0, {core})
    time.sleep(given.a + given.t)
    print(report(f"PCIE ({address}) NSID {namespace}", core, given.q, given.o, given.t))
