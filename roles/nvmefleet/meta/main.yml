---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Settings and steps that all roles share
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
