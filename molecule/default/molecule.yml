---
# The demo inventory: this machine as three hosts, with real fio on scratch files.
ansible:
  playbooks:  # In place of those for guests.
    create: create.yml
    prepare: prepare.yml
    destroy: destroy.yml
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/demo
        - --extra-vars=@${MOLECULE_SCENARIO_DIRECTORY}/vars/main.yml
verifier:
  options:
    ansible-inventory: ${MOLECULE_PROJECT_DIRECTORY}/inventories/demo
scenario:
  test_sequence: [destroy, check, converge, idempotence, verify, destroy]
