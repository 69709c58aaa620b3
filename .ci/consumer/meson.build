# An application, here tests/examples/run-kernel.c, with gst-gpubridge in its subprojects folder.
project('consumer', 'c')

executable('run-kernel', 'run-kernel.c',
  dependencies: dependency('gstreamer-gpubridge-1.0', fallback: 'gst-gpubridge'),
)
