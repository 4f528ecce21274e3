---
# A reboot in the middle of a run, and a canary that loses a drive.
ansible:
  env:
    LAB_GUESTS: trixie nvmeroot
