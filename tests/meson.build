gstcheck_dep = dependency('gstreamer-check-1.0', version: gst_req, required: get_option('tests'))
gstapp_dep = dependency('gstreamer-app-1.0', version: gst_req, required: get_option('tests'))
if not gstcheck_dep.found() or not gstapp_dep.found()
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

# A test that needs CUDA runs once for each of these, with the key after its name.
cuda_test_runs = {'': {'env': test_env}}
mirrored_test_runs = {}
cuda_test_depends = test_depends
if have_cuda and not get_option('test-gpu')
  subdir('fakecuda')
endif

# Each folder lists its suites, one a line, built from NAME.c. Keys, all optional:
#   cuda: it needs CUDA, and runs once in each of cuda_test_runs
#   mirrored: it runs once more on the test driver, with frames that CUDA cannot share
#   once: true leaves out the run without shared semaphores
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
    runs = uses_cuda ? cuda_test_runs : {'': {'env': test_env}}
    foreach suffix, run : runs + (suite.get('mirrored', false) ? mirrored_test_runs : {})
      if suffix != '' and suite.get('once', false)
        continue
      endif
      test(name + suffix, program,
        depends: uses_cuda ? cuda_test_depends : test_depends,
        env: run['env'],
        protocol: 'tap',
        suite: suite.get('bundle', true) ? run.get('suite', []) : 'no-bundle',
        timeout: 900,
      )
    endforeach
  endforeach
endforeach

subdir('benchmarks')
subdir('examples')
subdir('python')
subdir('fuzz')
