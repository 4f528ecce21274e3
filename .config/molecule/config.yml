---
# The base of every scenario. Nothing is downloaded: `make setup` has installed it all.
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    # molecule imports the playbooks from its own, so they are found by their full names.
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
verifier:
  name: testinfra
  options:
    v: true
