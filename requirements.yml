---
# With a bare ansible-core: ansible-galaxy collection install -r requirements.yml
# community.general has the package managers other than apt and dnf, with which fio is installed.
collections:
  - name: community.general
