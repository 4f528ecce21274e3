---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Write the fleet's report and judge it
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
