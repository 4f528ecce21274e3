---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Follow each drive over many runs, and fail for those that got worse
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
