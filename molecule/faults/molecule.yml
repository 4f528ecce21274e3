---
# A drive that fails, SSH that drops, and a canary that never returns.
ansible:
  env:
    LAB_GUESTS: bullseye cloud
