---
galaxy_info:
  author: nvmefleet.bench maintainers
  description: Set the governor, turbo, idle states and hyper-threading, lasting across reboots
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
