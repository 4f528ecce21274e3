---
# Swap and paging, and drives that are bound for SPDK.
ansible:
  env:
    LAB_GUESTS: uio vfio
