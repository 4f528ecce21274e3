#!/usr/bin/env bash
# Build .venv from requirements.txt, with a uv of our own in .uv.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! -x .uv/bin/uv ]]; then
  scripts/need.sh python3:python3
  python3 -c 'import ensurepip' 2>/dev/null || scripts/need.sh .uv/bin/uv:python3-venv
  python3 -m venv .uv
  .uv/bin/pip install --quiet --disable-pip-version-check "$(grep '^uv==' requirements.txt)"
fi
[[ -x .venv/bin/python ]] || .uv/bin/uv venv --quiet --python '>=3.11,<3.14' .venv
.uv/bin/uv pip sync --quiet --python .venv requirements.txt
