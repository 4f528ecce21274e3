#!/usr/bin/env python3
"""Stands in for pmbench. It really touches pages and times that, in one thread."""

import argparse
import mmap
import random
import time
from collections import Counter


def block(title, latencies_ns):
    def row(first, last, parts=1):
        low, high = 2**first * bool(first), 2**last
        counts = Counter((each - low) * parts // (high - low) for each in latencies_ns if low <= each < high)
        listed = f"  {[counts[part] for part in range(parts)]}" * (parts > 1)
        return f"2^({first:02},{last:02}) ns: {sum(counts.values())}{listed}\n"

    rows = [row(0, 8), *(row(power, power + 1, 16 if power < 23 else 1) for power in range(8, 30)), row(30, 32)]
    return f"{title}:\n{''.join(rows)}Total samples: {len(latencies_ns)}\n\n"


def report(gross_us=None, printed_at=0, **directions):
    """In the layout of pmbench 0.9."""
    every = [each for latencies_ns in directions.values() for each in latencies_ns]
    net_us = sum(every) / len(every) / 1000
    return f"""
------------- Benchmark signature -------------
Reported on    : {time.asctime(time.gmtime(printed_at))}
Parameters used:
  jobs         = 1
  pattern      = uniform

Thread 1/1:
Net average page latency (Arith. mean): {net_us:.4f} us (0 clks)
--- Measurement details ---
  Page latency during benchmark (inc. gen): {gross_us or net_us:.4f} us (0 clks)
    Total samples count: {len(every)}

# Access latency histogram
""" + "".join(block(name.title(), latencies_ns) for name, latencies_ns in directions.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for flag in "icz":
        parser.add_argument(f"-{flag}", action="store_true")
    for flag in "jsm":
        parser.add_argument(f"-{flag}", type=int, required=True)
    parser.add_argument("-r", choices=["0"], required=True)
    parser.add_argument("-a", choices=["histo"], required=True)
    parser.add_argument("seconds", type=int)
    given = parser.parse_args()
    memory, times_ns = mmap.mmap(-1, given.m * 2**20, mmap.MAP_PRIVATE), []
    for offset in range(0, len(memory), 4096):
        memory[offset] = 1
    end = time.monotonic() + given.seconds
    while time.monotonic() < end:
        offset, began = random.randrange(len(memory)), time.monotonic_ns()
        memory[offset] = 2
        times_ns.append(time.monotonic_ns() - began)
    print(report(1e6 * given.seconds / len(times_ns), time.time(), write=times_ns))
