---
# Two QEMU guests with GRUB and emulated NVMe. See docs/contributing.md.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
