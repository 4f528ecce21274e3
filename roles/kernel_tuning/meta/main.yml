---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Set boot arguments and NVMe poll queues, reboot if allowed, and prove them
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
