export PATH := $(CURDIR)/.venv/bin:$(PATH):/usr/sbin:/sbin

.PHONY: help setup demo test lint unit scenario lab-tools lab lab-all cores sanity bench docs lock

help:  ## List the targets.
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 16

setup: .venv/.synced  ## Build .venv and install fio.
	@scripts/need.sh fio:fio

demo: setup  ## Run site.yml on scratch files on this machine.
	ansible-playbook site.yml -l optane_hosts

test: lint unit scenario  ## Everything that needs no virtual machine.

lint: setup  ## ruff, mypy, ansible-lint, and whether the docs match the argument specs.
	@scripts/need.sh git:git
	ruff check .
	ruff format --check .
	mypy
	mypy molecule/lab/machines scripts
	MYPYPATH=benchmarks mypy benchmarks/run.py
	PYTHONPATH=collections lint-imports --no-cache --no-logo
	ansible-lint --offline
	python scripts/role_docs.py --check

unit: setup  ## pytest. The tests on loop devices need root.
	@scripts/need.sh ssh:openssh-client mkfs.ext4:e2fsprogs sfdisk:fdisk chromium:chromium
	@scripts/promtool.sh
	@scripts/powershell.sh
	pytest --numprocesses 5 --dist worksteal  # They mostly wait for fio.

scenario: setup  ## The local molecule scenario.
	molecule test

lab-tools: setup
	@scripts/need.sh qemu-system-x86_64:qemu-system-x86 qemu-img:qemu-utils mmdebstrap:mmdebstrap iasl:acpica-tools \
		ssh:openssh-client mke2fs:e2fsprogs sfdisk:fdisk \
		/usr/share/keyrings/debian-archive-keyring.gpg:debian-archive-keyring

lab: lab-tools  ## Tune, reboot and measure two QEMU guests.
	molecule test --scenario-name lab

lab-all: lab  ## Also Linux 5.10 and 6.12, built-in nvme, dracut, root on NVMe, restoring, a ladder, swap and SPDK.
	LAB_GUESTS="uio vfio" molecule test --scenario-name swap_spdk
	LAB_GUESTS="bullseye cloud" molecule test --scenario-name methods
	LAB_GUESTS="bullseye cloud" molecule test --scenario-name kernels
	LAB_GUESTS="trixie nvmeroot" molecule test --scenario-name kernels

cores: setup  ## The local scenario on ansible-core 2.16 and the newest. Needs Python 3.9, 3.11 and 3.13.
	scripts/other_cores.sh

sanity: setup  ## galaxy-importer and ansible-test sanity, on the built tarball.
	scripts/sanity.sh

bench: setup  ## Measure speed and memory. PARTS may name some of them.
	@scripts/need.sh ssh:openssh-client /usr/sbin/sshd:openssh-server strace:strace
	PYTHONPATH=collections python benchmarks/run.py $(PARTS)

docs: .venv/.synced  ## Write the tables of variables into the roles.
	python scripts/role_docs.py

lock: .venv/.synced  ## Compile requirements.in to requirements.txt.
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate requirements.in -o requirements.txt

.venv/.synced: requirements.txt
	scripts/venv.sh
	@touch $@
