#!/usr/bin/env bash
# Install the Debian or Ubuntu package of each program that is missing. Usage: need.sh PROGRAM:PACKAGE...
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

packages=()
for pair in "$@"; do
  what=${pair%:*}
  if [[ ! -e $what ]] && ! command -v "$what" >/dev/null; then
    packages+=("${pair##*:}")
  fi
done
((${#packages[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Please install: ${packages[*]}" >&2
  exit 1
fi
as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${packages[*]}"
# One broken third-party source must not stop us; install says so if the lists are really missing.
"${as_root[@]}" apt-get update -qq || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${packages[@]}" >/dev/null
