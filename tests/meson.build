gstcheck_dep = dependency('gstreamer-check-1.0', version: gst_req, required: get_option('tests'))
if not gstcheck_dep.found()
  subdir_done()
endif
dl_dep = dependency('dl')

# What a test runs with: `env: test_env, depends: test_depends`.
test_depends = plugins
if have_cuda
  subdir('support/pattern')
endif
test_plugin_dirs = []
foreach plugin : test_depends
  test_plugin_dirs += fs.parent(plugin.full_path())
endforeach
bench_env = environment({
  'GPUBRIDGE_TEST_DATA': meson.project_source_root(),
  'GST_PLUGIN_PATH': test_plugin_dirs,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
test_env = bench_env
test_env.set('VK_INSTANCE_LAYERS', 'VK_LAYER_KHRONOS_validation')
# A message ends the program, so that it also fails a test that reads only the exit status.
test_env.set('VK_KHRONOS_VALIDATION_DEBUG_ACTION', 'VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK')
test_env.set('GPUBRIDGE_DOCTOR', doctor.full_path())
test_depends += doctor
decoy = shared_module('decoy', 'support/decoy.c',
  dependencies: [dl_dep, vulkan_dep.partial_dependency(compile_args: true)],
)
test_env.set('GPUBRIDGE_DECOY', decoy.full_path())
test_depends += decoy

subdir('support')

if get_option('test-gpu')
  test_env.set('GPUBRIDGE_REQUIRE_GPU', '1')
else
  # Keeps the tests off real hardware: the only Vulkan driver is lavapipe, and no GPU has this name.
  test_env.set('VK_LOADER_DRIVERS_SELECT', '*lvp_icd*')
  test_env.set('CUDA_VISIBLE_DEVICES', 'fakecuda')
endif

# What a test that needs CUDA runs with, and the test driver's other personalities by name.
cuda_test_env = test_env
cuda_test_depends = test_depends
variant_envs = {}
gpu_profiles = []
if have_cuda and not get_option('test-gpu')
  gpu_profiles = ['gen9', 'gen12', 'v3d']
  subdir('fakecuda')
endif

# Each folder lists its suites, one a line, built from NAME.c. Keys, all optional:
#   cuda: it runs on the test driver, or on the GPU
#   variants: keys of variant_envs; it runs again in each, as NAME-KEY with the label `variants`
#   label: its label, if that is not the folder's name
#   seconds: roughly the CPU time of a long suite, since the longest start first
#   bundle: false keeps it out of the bundle for a GPU host
#   when: the condition under which it is built
#   deps, sources: what it needs besides the library and tests/support
suites = {}
subdir('unit')
subdir('elements')
subdir('stress')

foreach folder, folder_suites : suites
  foreach name, suite : folder_suites
    uses_cuda = suite.get('cuda', false)
    if not suite.get('when', true) or (uses_cuda and not have_cuda)
      continue
    endif
    program = executable('test-' + name, folder / name + '.c', suite.get('sources', []),
      dependencies: [gpubridge_dep, test_support_dep, uses_cuda ? cuda_dep : [], suite.get('deps', [])],
    )
    options = {
      'depends': uses_cuda ? cuda_test_depends : test_depends,
      'priority': suite.get('seconds', 0),
      'protocol': 'tap',
      'timeout': 900,
    }
    test(name, program,
      env: uses_cuda ? cuda_test_env : test_env,
      suite: [suite.get('label', folder), suite.get('bundle', true) ? [] : 'no-bundle'],
      kwargs: options,
    )
    foreach variant : get_option('test-gpu') ? [] : suite.get('variants', [])
      test(name + '-' + variant, program,
        env: variant_envs[variant],
        suite: ['variants', 'no-bundle'],
        kwargs: options,
      )
    endforeach
  endforeach
endforeach

subdir('benchmarks')
subdir('examples')
subdir('python')
subdir('fuzz')
