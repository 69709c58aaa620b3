glib_dep = dependency('glib-2.0')

# The Vulkan layer is in the same library. It keeps state for the whole process, so it is never unloaded.
fake_cuda = shared_library('cuda',
  'context.c', 'copy.c', 'kernels.c', 'ledger.c', 'memory.c', 'stream.c', 'timelines.c',
  'unsupported.c', 'virtual.c',
  'layer.c', 'layerfaults.c', 'layerimages.c', 'layerprofiles.c', 'mirror.c',
  c_args: cuda_args,
  include_directories: root_inc,
  dependencies: [glib_dep, vulkan_dep],
  link_args: '-Wl,-z,nodelete',
  soversion: 1,
)
cuda_test_depends += [
  fake_cuda,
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

driver_env = test_env
driver_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
driver_env.set('VK_ADD_LAYER_PATH', meson.current_build_dir())
driver_env.append('VK_INSTANCE_LAYERS', 'VK_LAYER_GPUBRIDGE_fakecuda')
# Which elements nvcodec has depends on the driver.
driver_env.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')

# The bundle drops the settings that name fakecuda. scripts/build.sh has the same for ./dev run.
cuda_test_env = driver_env
cuda_test_env.set('FAKE_CUDA_SEMAPHORES', 'fakecuda')
cuda_test_env.set('FAKE_CUDA_NVIDIA_IMAGES', 'fakecuda')

# The first import is the trial's shared frame.
mirrored_env = cuda_test_env
mirrored_env.set('FAKE_CUDA_BLIND_IMPORTS', '1')
variant_envs = {'host-waits': driver_env, 'mirrored': mirrored_env}

# Other makers' GPUs, which have no CUDA.
foreach profile : gpu_profiles
  profile_env = test_env
  profile_env.set('VK_ADD_LAYER_PATH', meson.current_build_dir())
  profile_env.append('VK_INSTANCE_LAYERS', 'VK_LAYER_GPUBRIDGE_fakecuda')
  profile_env.set('FAKE_CUDA_NO_DEVICE', '1')
  profile_env.set('FAKE_CUDA_PROFILE', profile)
  variant_envs += {profile: profile_env}
endforeach
