---
namespace: nvmefleet
name: bench
version: 0.2.0
readme: README.md
authors:
  - nvmefleet.bench maintainers
description: Tune a fleet for low-latency NVMe, run a fio matrix on every host, and merge the latency percentiles.
license:
  - GPL-3.0-or-later
tags: [storage, linux, nvme, optane, fio, benchmark]
repository: https://example.com/nvmefleet/bench  # Galaxy requires one. Put in the real one before publishing.
build_ignore:
  - ".*"
  - collections
  - results
  - my-fleet
  - "*.tar.gz"
  - molecule
  - tests
  - benchmarks
  - scripts
  - Makefile
  - ansible.cfg
  - pyproject.toml
  - requirements.in
  - requirements.txt
