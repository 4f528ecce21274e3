---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Turn the consented drives into permanent swap
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
