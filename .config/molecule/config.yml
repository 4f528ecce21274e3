---
# The base of every scenario: it boots the guests that its LAB_GUESTS names, and its tests run the playbooks.
# Nothing is downloaded: `make setup` has installed it all.
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    # molecule imports the playbooks from its own, so they are found by their full names.
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
  playbooks:
    create: ../lab/create.yml
    prepare: ../lab/prepare.yml
    destroy: ../lab/destroy.yml
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory
verifier:
  name: testinfra
  options:
    v: true
    durations: "10"
    ansible-inventory: ${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory
scenario:
  test_sequence: [destroy, create, prepare, verify, destroy]
