#!/usr/bin/env bash
# Put promtool in .venv. Its package is only unpacked: on Debian 12, installing it would start a Prometheus server.
set -euo pipefail
cd "$(dirname "$0")/.."
! command -v promtool >/dev/null || exit 0

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
download() { (cd "$folder" && { apt-get download -qq promtool || apt-get download -qq prometheus; } 2>/dev/null); }
as_root=()
((EUID == 0)) || as_root=(sudo)
download || { "${as_root[@]}" apt-get update -qq || true; download; } || { echo "Please install promtool" >&2; exit 1; }
dpkg-deb --fsys-tarfile "$folder"/*.deb | tar -x -C "$folder" ./usr/bin/promtool
mv "$folder/usr/bin/promtool" .venv/bin/
