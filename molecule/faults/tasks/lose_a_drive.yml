---
- name: Have the guest drop a drive at its next boot
  ansible.builtin.copy:
    dest: /etc/systemd/system/lose-drive.service
    mode: "0644"
    content: |
      [Unit]
      Before=ssh.service
      [Service]
      Type=oneshot
      ExecStart=sh -c 'echo 1 >$(dirname $(grep -l SPARE /sys/class/nvme/*/serial))/device/remove'
      [Install]
      WantedBy=multi-user.target

- name: Enable that
  ansible.builtin.systemd_service:
    name: lose-drive
    enabled: true
