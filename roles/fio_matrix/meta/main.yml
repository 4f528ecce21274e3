---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Run a matrix of fio points on each drive
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
