---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Measure what each tuning setting is worth
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
