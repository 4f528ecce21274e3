---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Bring drives into a known state before they are measured
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
