"""fio's json+ for given latencies, written by hand, for tests that run no fio."""

import json
from collections import Counter

from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import bin_of, midpoint_ns


def document(latencies_ns, filename="/dev/nvme0n1", name="probe", error=0, **options):
    """One job of random reads that took one second."""
    count, bins = len(latencies_ns), Counter(str(midpoint_ns(bin_of(each))) for each in latencies_ns)
    latency = {"min": min(latencies_ns), "max": max(latencies_ns), "mean": sum(latencies_ns) / count, "bins": bins}
    job = {
        "jobname": name,
        "groupid": 0,
        "error": error,
        "job options": {"rw": "randread", "direct": "1", "filename": filename, **options},
        "read": {"iops": count, "bw_bytes": 4096 * count, "runtime": 1000, "total_ios": count, "clat_ns": latency},
        "iodepth_level": {"1": 100.0},
    }
    return {"fio version": "fio-3.33", "timestamp": 1700000000, "jobs": [job]}


def stdout(latencies_ns, **options):
    return json.dumps(document(latencies_ns, **options), indent=2)


def of_clients(**latencies_ns):
    """As fio --client prints it, with a job for each host."""
    jobs = [document(own)["jobs"][0] | {"hostname": host, "port": 8765} for host, own in latencies_ns.items()]
    return json.dumps({"fio version": "fio-3.33", "client_stats": jobs}, indent=2)
