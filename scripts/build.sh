# Functions that configure and build the checkout. Source it after common.sh.
# shellcheck shell=bash disable=SC2154

# How to build, and what to run programs through.
case ${GPUBRIDGE_SANITIZE-} in
  '') build_options=() wrapper=() ;;
  gpu) build_options=() wrapper=("$scripts/sanitize/wrap.sh") ;;
  address)
    build_options=('-Db_sanitize=address,undefined' -Db_lundef=false -Doptimization=1
      -Dintrospection=disabled -Dwgpu=disabled)
    wrapper=("$scripts/sanitize/wrap.sh")
    ;;
  thread)
    build_options=(-Db_sanitize=thread -Db_lundef=false -Doptimization=1 -Dintrospection=disabled
      -Dwgpu=disabled)
    wrapper=("$scripts/sanitize/wrap.sh")
    ;;
  *) die "GPUBRIDGE_SANITIZE must be 'gpu', 'address' or 'thread'" ;;
esac

# Runs CMD... NEW-DIR unless directory $1 exists, and gives NEW-DIR that name once it is complete.
make_once() (
  [[ ! -d $1 ]] || exit 0
  mkdir -p "${1%/*}"
  lock "${1%/*}/.lock" "another ./dev to make $1"
  [[ ! -d $1 ]] || exit 0
  rm -rf "$1.new" && mkdir "$1.new"
  "${@:2}" "$1.new" >&2 </dev/null || die "could not make $1"
  mv "$1.new" "$1"
)

install_wheel() {
  say "Installing $(grep -o '^[a-z][^ ]*' "$1") from PyPI into $cache/wheels"
  python3 -m pip install --quiet --no-deps --require-hashes --no-cache-dir \
    --root-user-action=ignore --disable-pip-version-check -r "$1" --target "$2"
}

# Prints the folder that holds the wheel pinned in scripts/wheels/$1.txt.
wheel() {
  local list=$scripts/wheels/$1.txt dir
  dir=$cache/wheels/$1-$(digest "$list")
  make_once "$dir" install_wheel "$list" && echo "$dir"
}

# Prints the folder that holds cuda.h.
cuda_include() {
  local dir
  for dir in {/usr/local/cuda,/opt/cuda,/usr}/include; do
    [[ ! -f $dir/cuda.h ]] || { echo "$dir" && return; }
  done
  dir=$(wheel cuda) && echo "$dir/nvidia/cu13/include"
}

# Configures $build. Other options start afresh, and a new list of packages clears Meson's cache,
# since it does not look again for what it has once found.
configure() {
  local include options stamp log=$build/configure.log
  include=$(cuda_include)
  options=("-Dcuda-include=$include" "-Dbench-ffmpeg=${GPUBRIDGE_FFMPEG-}" "${build_options[@]}")
  stamp="${options[*]} ${GPUBRIDGE_IN_ROOT-} $checkout"
  if [[ ! -f $build/configured || $(head -n 1 "$build/configured") != "$stamp" ]]; then
    find "$build" -mindepth 1 ! -name .lock -delete
  elif [[ $build/configured -nt $scripts/packages/base.txt ]]; then
    return
  else
    options+=(--reconfigure --clearcache)
  fi
  say "Configuring $build"
  meson setup "$build" "$checkout" "${options[@]}" &>"$log" ||
    die "Meson failed:"$'\n'"$(tail -n 20 "$log")"
  echo "$stamp" >"$build/configured"
}

# Exports what `meson devenv` would, without its start-up time and its place in the process tree.
export_devenv() {
  local dump=$build/devenv.txt name value
  if [[ ! $dump -nt $build/build.ninja ]]; then
    meson devenv -C "$build" --dump --dump-format=sh >"$dump.new" && mv "$dump.new" "$dump"
  fi
  while IFS='=' read -r name value; do
    [[ $value == \"*\" ]] || continue
    value=${value:1:-1}
    [[ -n ${!name-} ]] || value=${value//":\$$name"/} value=${value//"\$$name:"/}
    export "$name=${value//"\$$name"/"${!name-}"}"
  done <"$dump"
}

# Sets up what all builds of this checkout share. Cargo goes by modification times, so in a folder
# shared between checkouts it would take one's crates for another's.
prepare() {
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/cargo-$(digest <<<"$checkout")}
  # Without the build folder's path in its keys, ccache serves other checkouts and fresh clones too.
  export CCACHE_BASEDIR=$checkout CCACHE_NOHASHDIR=1
  GPUBRIDGE_CLIPS=$cache/clips/$(digest "$scripts/clips.sh")
  export GPUBRIDGE_CLIPS
  make_once "$GPUBRIDGE_CLIPS" "$scripts/clips.sh"
}

# Brings $build up to date, and puts its results in reach. Talks on stderr only.
build() {
  prepare
  export GST_REGISTRY=${GST_REGISTRY:-$build/registry.bin}
  mkdir -p "$build"
  lock "$build/.lock" "another build of this checkout"
  configure </dev/null
  ninja -C "$build" </dev/null | sed -u -e '/^ninja: no work to do/d' -e '/^ninja: Entering/d' >&2 ||
    die "the build failed"
  export_devenv
  exec 9>&-
}

# Puts later commands on lavapipe and the CUDA test driver, as tests/fakecuda/meson.build does.
use_test_driver() {
  local dir=$build/tests/fakecuda
  [[ -e $dir/libcuda.so.1 ]] || die "the test driver needs a build with CUDA and the tests: see $build/configure.log"
  export LD_LIBRARY_PATH=$dir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} VK_ADD_LAYER_PATH=$dir
  export VK_INSTANCE_LAYERS=${VK_INSTANCE_LAYERS:+$VK_INSTANCE_LAYERS:}VK_LAYER_GPUBRIDGE_fakecuda
  export VK_LOADER_DRIVERS_SELECT='*lvp_icd*' CUDA_VISIBLE_DEVICES=fakecuda
  export FAKE_CUDA_SEMAPHORES=fakecuda FAKE_CUDA_NVIDIA_IMAGES=fakecuda
  [[ $GST_REGISTRY != "$build/registry.bin" ]] || GST_REGISTRY=$dir/registry.bin
}

# Runs `meson test` with arguments $@, and ends with the number of test cases by outcome.
run_tests() {
  local status=0 log=$build/meson-logs/testlog
  rm -f "$log"*.json
  meson test -C "$build" --print-errorlogs ${wrapper:+"--wrapper=${wrapper[*]@Q}"} "$@" || status=$?
  if compgen -G "$log*.json" >/dev/null; then
    python3 "$scripts/count_tests.py" "$log"*.json || status=$?
  fi
  return "$status"
}
