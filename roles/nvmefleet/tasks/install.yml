---
- name: Install fio, or say why the host cannot be measured
  block:
    - name: Install the package fio
      ansible.builtin.package:
        name: fio
        state: present
        update_cache: true
  rescue:
    - name: Stop before anything changes
      ansible.builtin.fail:
        msg: >-
          fio is missing and could not be installed. Install it, or set nvmefleet_fio to its path.
          The package manager said: {{ ansible_failed_result.msg | default('nothing') }}
