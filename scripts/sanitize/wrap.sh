#!/usr/bin/env bash
# wrap.sh CMD...: runs CMD under the checks that GPUBRIDGE_SANITIZE names, so that a finding fails it.
set -euo pipefail
source "$(dirname "$0")/../common.sh"

# Whether all that the program leaks or races is ours to mend. Benchmarks exit without tidying up,
# and four suites use stock Vulkan elements, which leak and have hazards of their own.
case $(realpath -m -- "$1") in
  "$build"/tests/benchmarks/* | "$build"/tests/test-display) kind=untidy ;;
  "$build"/tests/test-stock* | "$build"/tests/test-relinking) kind=untidy ;;
  "$build"/*) kind=ours ;;
  *) kind=foreign ;;
esac

if [[ $GPUBRIDGE_SANITIZE == gpu ]]; then
  [[ $kind == untidy ]] || export VK_KHRONOS_VALIDATION_{VALIDATE_SYNC,SYNCVAL_SHADER_ACCESSES_HEURISTIC}=true
  # The fuzz targets load no plugins, and so no tracer.
  [[ $kind != ours || $1 == */replay-* ]] || export GST_TRACERS=leaks
  exec -- "$@"
fi

export VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1 # Reports need the drivers' symbols.

if [[ $GPUBRIDGE_SANITIZE == thread ]]; then
  export TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1:allocator_may_return_null=1:${TSAN_OPTIONS-}
  # tests/support/tsan shows it the synchronisation in GLib and GStreamer, which are built without it.
  export GST_PLUGIN_PATH=$GST_PLUGIN_PATH:$build/tests/support/tsan GST_TRACERS=tsan
  LD_PRELOAD="$(cc -print-file-name=libtsan.so) $build/tests/support/tsan/libgsttsan.so" exec -- "$@"
fi

export GST_PLUGIN_SCANNER_1_0=$scripts/sanitize/scanner.sh
export ASAN_OPTIONS=verify_asan_link_order=0:allocator_may_return_null=1:${ASAN_OPTIONS-}
export UBSAN_OPTIONS="suppressions='$scripts/sanitize/undefined.txt':halt_on_error=1:print_stacktrace=1:${UBSAN_OPTIONS-}"
[[ $kind == ours ]] || ASAN_OPTIONS+=:detect_leaks=0
if [[ $kind == foreign ]]; then
  # A program built without the sanitizer must load it before our plugins.
  LD_PRELOAD=$(cc -print-file-name=libasan.so)
  export LD_PRELOAD ASAN_OPTIONS+=:quarantine_size_mb=16
fi
exec -- "$@"
