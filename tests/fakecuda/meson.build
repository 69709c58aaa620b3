glib_dep = dependency('glib-2.0')

# Both keep state for the whole process, so they are never unloaded.
fake_link_args = ['-Wl,-z,nodelete']
fake_cuda = shared_library('cuda',
  'context.c', 'copy.c', 'kernels.c', 'ledger.c', 'memory.c', 'stream.c', 'timelines.c',
  'unsupported.c', 'virtual.c',
  c_args: cuda_args,
  include_directories: root_inc,
  dependencies: [glib_dep, vulkan_dep],
  link_args: fake_link_args,
  soversion: 1,
)
fake_layer = shared_library('fakecudalayer', 'layer.c', 'layerfaults.c', 'mirror.c',
  dependencies: [glib_dep, vulkan_dep.partial_dependency(compile_args: true)],
  link_with: fake_cuda,
  link_args: fake_link_args,
)
cuda_test_depends += [
  fake_cuda,
  fake_layer,
  shared_library('nvcuvid', 'nvcuvid.c', soversion: 1),
  fs.copyfile('layer.json'),
]
if have_decompress
  cuda_test_depends += shared_library('nvcomp', 'nvcomp.c',
    c_args: cuda_args,
    include_directories: root_inc,
    dependencies: [glib_dep, decompress_deps],
    link_with: fake_cuda,
    soversion: 6,
  )
endif

host_waits_env = test_env
host_waits_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
host_waits_env.set('VK_ADD_LAYER_PATH', meson.current_build_dir())
host_waits_env.append('VK_INSTANCE_LAYERS', 'VK_LAYER_GPUBRIDGE_fakecuda')
# Which elements nvcodec has depends on the driver.
host_waits_env.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')
gpu_waits_env = host_waits_env
gpu_waits_env.set('FAKE_CUDA_SEMAPHORES', 'fakecuda')

cuda_test_runs = {
  '': {'env': gpu_waits_env},
  '-host-waits': {'env': host_waits_env, 'suite': 'no-bundle'},
}

# The first two imports try the two kinds of linear image that lavapipe has.
mirrored_env = gpu_waits_env
mirrored_env.set('FAKE_CUDA_BLIND_IMPORTS', '1')
mirrored_test_runs = {'-mirrored': {'env': mirrored_env, 'suite': 'no-bundle'}}
