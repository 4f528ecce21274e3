---
- name: Put every setting back as it was before the first tuning
  ansible.builtin.import_playbook: tune.yml
  vars:
    __nvmefleet_tuning_goal: restore
