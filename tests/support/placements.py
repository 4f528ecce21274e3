"""Cores and drives on two NUMA nodes."""

from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import blank_drive

TWO_NODES = [{"cpu": cpu, "node": cpu // 6} for cpu in range(12)]


def drive_on_node(name, node=None, controller=None, **more):
    return {**blank_drive("nvme", name, 400 * 10**9), "numa_node": node, "controllers": [controller or name], **more}
