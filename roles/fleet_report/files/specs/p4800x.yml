---
# Intel Optane SSD DC P4800X: the data sheet's 4k random figures, as AnandTech's review of the drive quotes them.
# Healthy drives average 10.2 to 11.0 us with interrupts, so only a polled point can fail the two means.
- {point: randread-4k-qd1, metric: mean_ns, max: 10000, needs_polling: true}
- {point: randread-4k-qd1, metric: p99.999_ns, max: 60000}
- {point: randwrite-4k-qd1, metric: mean_ns, max: 10000, needs_polling: true}
- {point: randwrite-4k-qd1, metric: p99.999_ns, max: 100000}
- {point: randread-4k-qd16, metric: iops, min: 550000}
- {point: randread-4k-qd16, metric: p99.999_ns, max: 150000}
- {point: randwrite-4k-qd16, metric: iops, min: 500000}
- {point: randwrite-4k-qd16, metric: p99.999_ns, max: 200000}
- {point: randrw70-4k-qd16, metric: iops, min: 500000}
