#!/usr/bin/env bash
# ./dev test [--all] [NAME...] [MESON-OPTION...]
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$scripts/build.sh"

# Any word that is not the value of one of these names a suite or a label, so the caller has chosen.
takes_value='^(-[jt]|--(gdb-path|logbase|max-lines|maxfail|no-suite|num-processes|repeat|setup|test-args|timeout-multiplier|wrapper))$'
arguments=() left_out=(stress faults variants) previous=''
for argument; do
  [[ $previous =~ $takes_value || ! $argument =~ ^(--all$|--suite=|[^-]) ]] || left_out=()
  [[ $argument == --all ]] || arguments+=("$argument")
  previous=$argument
done

build
run_tests "${left_out[@]/#/--no-suite=}" "${arguments[@]}"
