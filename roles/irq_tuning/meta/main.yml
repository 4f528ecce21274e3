---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Stop irqbalance and move other devices' interrupts off the benchmark cores
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
