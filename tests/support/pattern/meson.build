# cudapatternsrc and cudapatternsink. They use only upstream's CUDA library, as a stranger would.
test_depends += shared_module('gstcudapattern', 'kernels.c', 'plugin.c', 'sink.c', 'src.c',
  include_directories: root_inc,
  dependencies: [gstbase_dep, gstvideo_dep, cuda_dep],
)
meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
