---
# Other kernels and boot set-ups, for the guests that LAB_GUESTS names. The tests run the playbooks themselves.
ansible:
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
  options:
    ansible-inventory: ${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory
scenario:
  test_sequence: [destroy, create, prepare, verify, destroy]
