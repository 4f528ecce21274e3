#!/usr/bin/env bash
# Put PowerShell, and the ansible-core that can run its modules on Linux, in .cache/powershell.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/.cache/powershell
[[ ! -x $prefix/bin/ansible-playbook ]] || exit 0

if ! command -v micromamba >/dev/null; then
  echo "Without micromamba there is no PowerShell, so the tests of the Windows modules are skipped." >&2
  exit 0
fi
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge powershell python=3.13
.venv/bin/uv pip install --quiet --python "$prefix/bin/python" 'ansible-core==2.22.*' 'cryptography<51'
