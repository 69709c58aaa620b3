#!/usr/bin/env bash
# ./dev run [--test-driver] CMD...
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$scripts/build.sh"

build
if [[ $1 == --test-driver ]]; then
  use_test_driver
  shift
fi
command -v -- "$1" >/dev/null || { echo "dev: $1: command not found" >&2 && exit 127; }
exec -- "${wrapper[@]}" "$@"
