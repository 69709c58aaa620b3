#!/usr/bin/env bash
# Uses a clone of HEAD as others would, outside the checkout: as a Debian package, as a Meson
# subproject with every optional feature off, and through pip. Then it tries a bundle and a wheel of
# the checkout's own build.
# Run it through scripts/enter.sh.
set -euo pipefail
source "$(dirname "$0")/../scripts/common.sh"
source "$scripts/build.sh"

prepare
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export GST_REGISTRY=$work/registry.bin
git -c advice.detachedHead=false -c init.defaultBranch=main clone -q "file://$checkout" gst-gpubridge
examples=$work/gst-gpubridge/tests/examples

quietly() {
  "$@" &>"$work/log" || die "$* failed:"$'\n'"$(tail -n 40 "$work/log")"
}

# expect WHAT EXPECTED ACTUAL
expect() {
  diff -u --label expected --label actual <(echo "$2") <(echo "$3") >&2 || die "wrong $1"
}

# run-kernel at $1, with shader $2, must multiply by ten.
check_example() {
  expect "output of run-kernel" "$(seq -s ' ' 10 10 100 && seq -s ' ' 20 20 200)" "$(timeout 120 "$@")"
}

check_main_job() {
  local decode=(timeout 120 gst-launch-1.0 -q --no-fault filesrc "location=$GPUBRIDGE_CLIPS/h264-360p.mp4" ! decodebin)
  "${decode[@]}" ! filesink location=plain.yuv
  "${decode[@]}" ! vulkancompute planes=each location=gst-gpubridge/tests/support/shaders/invert-plane.comp ! \
    video/x-raw ! filesink location=inverted.yuv
  python3 -c 'import sys
plain, inverted = (open(name, "rb").read() for name in ("plain.yuv", "inverted.yuv"))
sys.exit(not plain or plain.translate(bytes(range(255, -1, -1))) != inverted)' || die "the clip was not inverted"
}

# The package's three jobs, beside the system's GStreamer.
check_python() {
  quietly timeout 300 python3 -B "$checkout/.ci/three_jobs.py" "$examples/times-ten.wgsl" "$GPUBRIDGE_CLIPS/h264-360p.mp4"
}

check_exports() {
  expect "public symbols: the library must export what the installed headers declare, and no more" \
    "$(cat "$1"/*.h | grep -vE '^ */?\*' | grep -oP '\bgst_\w*gpu_\w+(?= \()' | sort -u)" \
    "$(nm -Dj --defined-only "$2" | sed -e '/^GST_GPUBRIDGE_/d' -e 's/@@GST_GPUBRIDGE_[0-9.]*$//' | sort)"
}

check_package() (
  say "Building the Debian packages"
  CUDA_INCLUDE=$(cuda_include)
  export CUDA_INCLUDE DEB_CFLAGS_APPEND=-Werror DEB_BUILD_OPTIONS=noautodbgsym
  quietly env -C gst-gpubridge dpkg-buildpackage --build=binary --no-sign -z1

  say "Using them"
  for package in *.deb; do
    dpkg-deb --extract "$package" .
  done
  lib=$work/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
  sed -i "s|^prefix=/usr|prefix=$work/usr|" "$lib"/pkgconfig/*.pc
  export PKG_CONFIG_PATH=$lib/pkgconfig LD_LIBRARY_PATH=$lib GST_PLUGIN_PATH=$lib/gstreamer-1.0
  export GI_TYPELIB_PATH=$lib/girepository-1.0

  expect "version in debian/changelog" "$(pkg-config --modversion gstreamer-gpubridge-1.0)" \
    "$(dpkg-parsechangelog -l gst-gpubridge/debian/changelog -S Version)"
  expect "files: no test driver may be installed" "" "$(find usr -name 'libcuda*' -o -name '*pattern*')"
  [[ -f usr/share/gst-gpubridge/shaders/sharpen.comp ]] || die "the shaders are not installed"
  for element in array{enc,parse} cudatovulkan gpudecompress vulkan{compute,placebo,tocuda}; do
    gst-inspect-1.0 --exists "$element" || die "the package lacks $element"
  done
  check_exports usr/include/gstreamer-1.0/gst/gpubridge "$lib/libgstgpubridge-1.0.so"
  # The doctor finds the private library by its absolute path, which is not where it lies here.
  runpath=$(objdump -p usr/bin/gst-gpubridge-doctor | awk '/RUNPATH/ { print $2 }')
  LD_LIBRARY_PATH+=:$work$runpath quietly usr/bin/gst-gpubridge-doctor
  check_main_job
  # The manual names this one module, so it must bring appsrc and appsink along.
  # shellcheck disable=SC2046
  cc -Wall -Werror "$examples/run-kernel.c" -o run-kernel $(pkg-config --cflags --libs gstreamer-gpubridge-1.0)
  check_example ./run-kernel "$examples/times-ten.wgsl"
  python3 -c 'import gi
gi.require_versions({"Gst": "1.0", "GstGpu": "1.0"})
from gi.repository import Gst, GstGpu
Gst.init([])
assert GstGpu.Context.new(None).get_vulkan_queue()'
  PYTHONPATH=$work/usr/lib/python3/dist-packages check_python
)

check_subproject() {
  say "Building as a subproject, with every optional feature off"
  cp -r gst-gpubridge/.ci/consumer .
  cp "$examples"/{run-kernel.c,example.h} consumer
  mkdir consumer/subprojects && ln -s "$work/gst-gpubridge" consumer/subprojects
  quietly meson setup consumer/build consumer --force-fallback-for=gst-gpubridge \
    -Dauto_features=disabled -Dbuildtype=plain -Dwerror=true
  quietly meson compile -C consumer/build
  cat >times-ten.comp <<'END'
#version 450
layout (local_size_x = 1) in;
layout (binding = 0) buffer Values { float values[]; };
void main () { values[gl_GlobalInvocationID.x] *= 10; }
END
  check_example meson devenv -C consumer/build ./run-kernel "$work/times-ten.comp"
}

check_bundle() {
  local size limit=30000000
  say "Packing and using the bundle"
  quietly "$scripts/bundle.sh" bundle
  size=$(stat -c %s bundle/gst-gpubridge.tar.xz)
  ((size <= limit)) || die "the bundle has $size bytes, over $limit: move something to EXTRAS in pack.py"
  tar -xf bundle/gst-gpubridge.tar.xz -C bundle
  check_example bundle/gst-gpubridge/run run-kernel "$examples/times-ten.wgsl"
}

check_pip() {
  say "Installing with pip from a git URL"
  quietly python3 -m pip install --no-deps --target from-git "git+file://$work/gst-gpubridge"
  PYTHONPATH=$work/from-git check_python
}

check_wheel() {
  local size limit=45000000
  say "Packing and using the wheel"
  quietly "$scripts/wheel.sh" wheel
  size=$(stat -c %s wheel/*.whl)
  ((size <= limit)) || die "the wheel has $size bytes, over $limit"
  quietly python3 -m pip install --no-deps --target from-wheel wheel/*.whl
  PYTHONPATH=$work/from-wheel check_python
}

check_package
check_subproject
check_pip
check_bundle
check_wheel
say "Installation works"
