---
ansible_user: deploy  # Needs sudo.

# production: boot arguments, poll queues, governor and irqbalance.
# benchmark: also turbo, idle states, hyper-threading and interrupt affinity. none: change nothing.
nvmefleet_tuning: production

# Boot settings take effect only after a reboot. Until then, depth-1 points use interrupts, and the report says so.
kernel_tuning_reboot: false
kernel_tuning_reboot_batch: 10%  # After one canary.
# kernel_tuning_drain_tasks: my-fleet-tasks/drain.yml
# kernel_tuning_return_tasks: my-fleet-tasks/return.yml

# Hosts stop by themselves when the maintenance window ends.
nvmefleet_deadline: 6h

# Every Optane drive is selected by default. To choose others:
# drives_select:
#   - model: "SAMSUNG MZQL2*"
#   - query: "[?numa_node == `0` && size_bytes > `1000000000000`]"

# quick: 4 points of 30 s. spec: 5 of 300 s. docs/suites.md has the others.
fio_matrix_suites: [quick]
# fio_matrix_points:
#   - {rw: randread, bs: 16k, iodepth: 8, numjobs: 2, runtime: 120}

# A nightly job should not fail for one host that is down.
fleet_report_max_missing: 1

# What to judge the drives by. The spec needs the suite spec.
# fleet_report_spec: p4800x
# fleet_report_baseline: results/20260101T020000Z
# fleet_report_group_by: [rack]
# fleet_report_limits:
#   - {point: randread-4k-qd1, metric: p99_ns, max: 30us, model: "INTEL SSDPE*"}
# Fail the job for anything short of a pass, a host that is down included.
# fleet_report_fail_on: incomplete
