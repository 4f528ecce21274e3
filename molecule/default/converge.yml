---
- name: Converge
  ansible.builtin.import_playbook: nvmefleet.bench.site
