---
# Two QEMU guests with GRUB and emulated NVMe. See docs/contributing.md.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory
verifier:
  options:
    ansible-inventory: ${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
