# The private library holds the state that the plugins and the public library share. Nothing else may
# link to it, so it has no version and is installed where the linker does not look.
private_sources = files(
  '../gstgpuerror.c',
  'allocation.c',
  'arrayinfo.c',
  'barriers.c',
  'batcher.c',
  'common.c',
  'contexts.c',
  'dedicated.c',
  'device.c',
  'filepads.c',
  'format.c',
  'hostpool.c',
  'hostview.c',
  'idletimer.c',
  'images.c',
  'inlet.c',
  'job.c',
  'npy.c',
  'outlet.c',
  'physical.c',
  'pool.c',
  'rowlayout.c',
  'runs.c',
  'shell.c',
  'syncmeta.c',
  'timeline.c',
  'transform.c',
  'vulkanview.c',
  'wish.c',
)
if have_cuda
  private_sources += files(
    'cudadriver.c',
    'cudagather.c',
    'cudaimports.c',
    'cudainlet.c',
    'cudapool.c',
    'cudaview.c',
    'lane.c',
    'sharing.c',
  )
endif

private_lib = shared_library('gstgpubridge-private', private_sources,
  include_directories: root_inc,
  dependencies: [gpubridge_deps, gmodule_dep, cuda_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'private.map',
  link_depends: 'private.map',
  install: true,
  install_dir: private_libdir,
)
