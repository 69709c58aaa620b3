#!/usr/bin/env bash
# ./dev test [--all] [NAME...] [MESON-OPTION...]
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$scripts/build.sh"

# A word is a suite's name or a label, so the caller has chosen.
arguments=() left_out=(stress faults variants)
for argument; do
  [[ ! $argument =~ ^(--all$|--suite=|[^-0-9]) ]] || left_out=()
  [[ $argument == --all ]] || arguments+=("$argument")
done

build
run_tests "${left_out[@]/#/--no-suite=}" "${arguments[@]}"
