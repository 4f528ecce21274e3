"""Sample output of DiskSpd, spdk_nvme_perf and pmbench."""

from support.stand_ins import pmbench, spdk_nvme_perf
from support.stand_ins.windows import diskspd

DISKSPD_XML = diskspd.report({"d": 10, "b": "4k", "w": 30, "r": "", "o": 4, "t": 8, "L": ""}, "#1")
PERF = spdk_nvme_perf.report("PCIE (0000:04:00.0) NSID 1", 2, 4, 4096, 10)
PERF_COMMAND = "$ build/bin/spdk_nvme_perf -q 4 -o 4096 -w randread -t 10 -LL\n"
PMBENCH = pmbench.report(read=[100, 9000, 9500], write=[300, 2**24])
