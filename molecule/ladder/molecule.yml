---
# A ladder that really tunes and reboots.
ansible:
  env:
    LAB_GUESTS: bullseye cloud
