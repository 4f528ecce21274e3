---
- name: Tune, precondition, measure and report
  ansible.builtin.import_playbook: nvmefleet.bench.site
