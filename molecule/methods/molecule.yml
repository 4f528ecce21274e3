---
# A format, a state that is kept, and each engine's completion modes.
ansible:
  env:
    LAB_GUESTS: bullseye cloud
