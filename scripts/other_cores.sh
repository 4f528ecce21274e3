#!/usr/bin/env bash
# Run the local scenario on the oldest ansible-core that we support, and on the newest. Fail on any deprecation.
# Then see an older one refused.
set -euo pipefail
cd "$(dirname "$0")/.."

for core in "ansible-core==2.16.*" ansible-core; do
  venv=.cache/${core//[^a-z0-9]/}
  python=$([[ $core == *2.16* ]] && echo 3.11 || echo 3.13)
  uv venv --quiet --clear --python "$python" "$venv"
  uv pip install --quiet --python "$venv" "$core" molecule pytest-testinfra jmespath jsonschema
  PATH=$PWD/$venv/bin:$PATH molecule test 2>&1 | tee "$venv/log"
  "$venv/bin/ansible" --version </dev/null | sed -n 1p
  # Those two are about callbacks of ansible-core's own, which molecule has it list.
  if grep -E 'DEPRECATION WARNING|nvmefleet.*DeprecationWarning' "$venv/log" | grep -Ev '(oneline|tree) has been'; then exit 1; fi
done

# AWX 24.6.1's own execution environment has this one.
uv venv --quiet --clear --python 3.9 .cache/too-old
uv pip install --quiet --python .cache/too-old "ansible-core==2.15.*"
if .cache/too-old/bin/ansible-playbook site.yml </dev/null >.cache/too-old/log 2>&1; then exit 1; fi
grep "needs ansible-core 2.16 or later" .cache/too-old/log
