---
# Disks in every kind of use, selected by each of their names.
ansible:
  env:
    LAB_GUESTS: nvmeroot
