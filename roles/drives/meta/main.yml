---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Find, describe and guard the drives to measure
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
