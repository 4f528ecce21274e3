export PATH := $(CURDIR)/.venv/bin:$(PATH):/usr/sbin:/sbin
# Without byte code, each of the hundreds of programs that the tests start would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE
# Most integration tests wait for fio, so there are more workers than cores. Each takes one test at a time.
WORKERS ?= $(shell expr 3 \* $$(nproc))
SIDE_BY_SIDE = --numprocesses $(WORKERS) --maxschedchunk 1

.PHONY: help setup demo quick test lint lint-python unit test-tools integration simulate scenario lab-tools lab lab-all cores sanity bench docs lock

help:  ## List the targets.
	@sed -n 's/^\([a-z%-]*\):.*## /make \1\t/p' Makefile | expand -t 16

setup: .venv/.synced  ## Build .venv and install fio.
	@scripts/need.sh fio:fio

demo: setup  ## Run site.yml on scratch files on this machine.
	@# Not in ansible.cfg, because Ansible then names a task only when it ends, and a reboot takes long.
	ANSIBLE_DISPLAY_OK_HOSTS=false ANSIBLE_DISPLAY_SKIPPED_HOSTS=false ansible-playbook site.yml -l optane_hosts

quick: lint-python unit  ## ruff, mypy and the unit tests.

test: test-tools  ## Everything that needs no virtual machine, with the simulations in their small form.
	@$(MAKE) --no-print-directory --jobs 2 --output-sync lint scenario
	pytest $(SIDE_BY_SIDE)

lint-python: .venv/.synced
	ruff check .
	ruff format --check .
	mypy
	mypy molecule/lab/machines scripts
	MYPYPATH=benchmarks mypy benchmarks/run.py
	PYTHONPATH=collections lint-imports --no-cache --no-logo

lint: lint-python  ## ruff, mypy, the direction of imports, ansible-lint, and whether the docs match the argument specs.
	@scripts/need.sh git:git
	ansible-lint --offline
	python scripts/role_docs.py --check

unit: .venv/.synced  ## The unit tests: no playbook, no fio and no waiting.
	pytest --quiet --numprocesses auto --dist worksteal tests/unit

test-tools: setup
	@scripts/need.sh git:git ssh:openssh-client mkfs.ext4:e2fsprogs sfdisk:fdisk chromium:chromium fusermount3:fuse3
	@scripts/promtool.sh
	@scripts/powershell.sh
	@scripts/new_fio.sh

integration: test-tools  ## Playbooks, real fio, PowerShell and the browser. The tests on loop devices need root.
	pytest $(SIDE_BY_SIDE) tests/integration

simulate: setup  ## The simulations in their full form. Prints the figures of docs/statistics.md.
	@scripts/new_fio.sh
	FULL_SIMULATIONS=1 pytest --quiet $(SIDE_BY_SIDE) -m simulation -rfEP

scenario: setup  ## The local molecule scenario.
	molecule test

lab-tools: setup
	@scripts/need.sh qemu-system-x86_64:qemu-system-x86 qemu-img:qemu-utils mmdebstrap:mmdebstrap iasl:acpica-tools \
		ssh:openssh-client mke2fs:e2fsprogs sfdisk:fdisk mformat:mtools /usr/share/OVMF/OVMF_CODE_4M.fd:ovmf \
		/usr/share/keyrings/debian-archive-keyring.gpg:debian-archive-keyring

lab: lab-tools  ## Tune, reboot and measure two QEMU guests.
	molecule test --scenario-name lab

lab-%: lab-tools  ## One more scenario from molecule/, as in `make lab-ladder`.
	molecule test --scenario-name $*

lab-all: export LAB_FULL = 1
lab-all: lab $(addprefix lab-,kernels boot_setups faults boot_faults trial_boot guard methods ladder swap_spdk large uefi services)  ## Every scenario on guests.

cores: setup  ## The local scenario on ansible-core 2.16 and the newest. Needs Python 3.9, 3.11 and 3.13.
	scripts/other_cores.sh

sanity: setup  ## galaxy-importer and ansible-test sanity, on the built tarball.
	scripts/sanity.sh

bench: setup  ## Measure speed and memory. PARTS may name some of them.
	@scripts/need.sh ssh:openssh-client /usr/sbin/sshd:openssh-server strace:strace fusermount3:fuse3 chromium:chromium
	@scripts/new_fio.sh
	PYTHONPATH=collections:tests python benchmarks/run.py $(PARTS)

docs: .venv/.synced  ## Write the tables of variables into the roles.
	python scripts/role_docs.py

lock: .venv/.synced  ## Compile requirements.in to requirements.txt.
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate requirements.in -o requirements.txt

.venv/.synced: requirements.txt
	scripts/venv.sh
	@touch $@
