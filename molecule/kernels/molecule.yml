---
# From stock through tuning and back, on Linux 5.10 and on a kernel with nvme built in.
ansible:
  env:
    LAB_GUESTS: bullseye cloud
