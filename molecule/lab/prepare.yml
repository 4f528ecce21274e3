---
- name: Prepare
  hosts: optane_hosts
  become: true
  gather_facts: false
  vars:
    lab_data_drive: /dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_{{ lab_serial }}-DATA
  tasks:
    - name: Wait for the guests to boot
      ansible.builtin.wait_for_connection:
        timeout: 600
        sleep: 5

    - name: Put a filesystem with files on the second drive
      community.general.filesystem:
        dev: "{{ lab_data_drive }}"
        fstype: ext4
        opts: -d /etc/ssh

    - name: Take its checksum
      ansible.builtin.shell: sha256sum {{ lab_data_drive }} >/root/data.sha256
      args:
        creates: /root/data.sha256
