---
# ansible-builder build --tag nvmefleet-ee. The collection itself comes with the AWX project.
version: 3
images:
  base_image:
    name: quay.io/centos/centos:stream9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.16,<2.20  # Later ones need Python 3.9 on the hosts.
  ansible_runner:
    package_pip: ansible-runner
  galaxy: meta/ee-collections.yml
  python: meta/ee-requirements.txt
  system: meta/ee-bindep.txt
