---
# The tests of the scenario kernels, on Linux 6.12 with dracut and on a guest whose root is on NVMe.
ansible:
  env:
    LAB_GUESTS: trixie nvmeroot
