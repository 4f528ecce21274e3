#!/usr/bin/env bash
# Build the collection, and put the tarball through galaxy-importer and ansible-test sanity.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ansible-galaxy collection build --output-path "$work"
cd "$work"
ansible-galaxy collection install --collections-path . ./*.tar.gz
# galaxy-importer pins other versions than ours, so it gets an environment of its own.
uv venv --quiet importer
uv pip install --quiet --python importer galaxy-importer
PATH=$work/importer/bin:$PATH python -m galaxy_importer.main ./*.tar.gz
cd ansible_collections/nvmefleet/bench
ansible-test sanity --python "$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')"
