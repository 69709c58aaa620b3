#!/usr/bin/env bash
# ./dev lint [--fix] [PATH...]
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$scripts/build.sh"

fix=false
[[ ${1-} != --fix ]] || { fix=true && shift; }
paths=()
for path in "${@:-$checkout}"; do
  [[ -e $path ]] || die "$path does not exist"
  paths+=("$(realpath "$path")")
done
cd "$checkout"

all=()
while IFS= read -rd '' path; do
  [[ ! -f $path ]] || all+=("$path")
done < <(git ls-files -z --cached --others --exclude-standard --deduplicate -- "${paths[@]}")
((${#all[@]})) || die "no files to lint: git lists none under ${paths[*]}"

# check PATTERN FUNCTION: runs FUNCTION on the files whose names match, if there are any.
failures=()
check() {
  local files
  mapfile -t files < <(printf '%s\n' "${all[@]}" | grep -E "$1")
  ((${#files[@]})) || return 0
  say "${2//_/-}"
  ("$2" "${files[@]}") || failures+=("${2//_/-}")
}

clang_format() {
  if $fix; then clang-format -i "$@"; else clang-format --dry-run -Werror "$@"; fi
}

# Headers are checked through the sources that include them.
clang_tidy() {
  build
  printf '%s\n' "$@" | grep -xFf <(sed -n 's|^ *"file": "\.\./\(.*\)",\?$|\1|p' "$build/compile_commands.json") |
    xargs -rd '\n' -n 1 -P "$(nproc)" clang-tidy -p "$build" --quiet --extra-arg=-fno-caret-diagnostics
  ((PIPESTATUS[2] == 0))
}

layers() {
  "$scripts/layers.py" "$@"
}

# The manifests of the crates that hold these files.
crates() {
  local file
  for file; do
    (cd "$(dirname "$file")" && cargo locate-project --message-format plain)
  done | sort -u
}

rust_format() {
  local flags=(--check)
  ! $fix || flags=()
  crates "$@" | xargs -d '\n' -I{} cargo fmt --manifest-path {} "${flags[@]}"
}

clippy() {
  build
  crates "$@" | xargs -d '\n' -I{} cargo clippy --quiet --locked --all-targets --manifest-path {} -- -D warnings
}

ruff() {
  local ruff
  ruff=$(wheel ruff)/bin/ruff
  export RUFF_NO_CACHE=true
  ! $fix || { "$ruff" check --quiet --fix-only "$@" && "$ruff" format --quiet "$@"; }
  "$ruff" check --quiet "$@" && "$ruff" format --quiet --diff "$@"
}

# A folder at a time, since scripts import their neighbours. Tests need no annotations.
mypy() {
  local folder files strict status=0
  while read -r folder; do
    mapfile -t files < <(printf '%s\n' "$@" | grep -xE "$folder/[^/]+")
    strict=(--strict)
    [[ $folder != tests* ]] || strict=()
    command mypy "${strict[@]}" --ignore-missing-imports --no-error-summary \
      --cache-dir "$cache/mypy" "${files[@]}" || status=1
  done < <(dirname "$@" | sort -u)
  return "$status"
}

shellcheck() {
  command shellcheck --external-sources --source-path="$scripts" --source-path=SCRIPTDIR "$@"
}

check '\.[ch]$' clang_format
check '\.[ch]$' layers
check '\.rs$' rust_format
check '\.py$' ruff
check '\.py$' mypy
check '\.sh$|^dev$|/run$' shellcheck
check '\.c$' clang_tidy
check '\.rs$|Cargo\.toml$' clippy

((${#failures[@]} == 0)) || die "lint failed: ${failures[*]}"
say "No findings"
