---
# etcd's documentation asks that the 99th percentile of fdatasync() on its log is under 10 ms.
- {point: "*", direction: sync, metric: p99_ns, max: 10ms}
