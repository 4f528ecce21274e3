---
# With a bare ansible-core: ansible-galaxy collection install -r meta/ee-collections.yml
# community.general has the package managers other than apt and dnf, with which fio is installed.
# This is not requirements.yml at the root, for which AWX would call Galaxy at every project sync.
collections:
  - name: community.general
