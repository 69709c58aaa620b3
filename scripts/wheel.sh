#!/usr/bin/env bash
# ./dev wheel DIR
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$scripts/build.sh"

build
say "Packing"
python3 -B "$scripts/bundle/packwheel.py" --build "$build" "$1"
