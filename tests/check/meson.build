gstrtspserver_dep = dependency('gstreamer-rtsp-server-1.0', required: false)

compute_suite = {'sources': files('computetest.c')}
fault_suite = {'sources': files('faulttest.c'), 'cuda': true, 'bundle': false}

# One line a suite, built from NAME.c. Keys, all optional:
#   cuda: it needs CUDA, and runs once in each of cuda_test_runs
#   mirrored: it runs once more on the test driver, with frames that CUDA cannot share
#   once: true leaves out the run without shared semaphores
#   bundle: false keeps it out of the bundle for a GPU host
#   when: the condition under which it is built
#   deps, sources: what it needs besides the library and tests/support
suites = {
  'support': {},
  'cube': {'deps': shader_dep, 'bundle': false},
  'shaderload': {'deps': shader_dep, 'bundle': false},
  'shaderparams': {'deps': shader_dep, 'bundle': false},
  'shaderreflect': {'deps': shader_dep, 'bundle': false},
  'decoder': {'when': have_decompress, 'deps': [compressed_dep, decoder_dep]},
  'decompress': {'when': have_decompress, 'deps': compressed_dep, 'sources': files('decompresstest.c')},
  'decompresscuda': {
    'cuda': true,
    'when': have_decompress,
    'deps': [compressed_dep, gmodule_dep],
    'sources': files('decompresstest.c'),
  },
  'arrayinfo': {'bundle': false},
  'apparrays': {},
  'appvulkan': {},
  'appcuda': {'cuda': true},
  'dlpack': {'cuda': true, 'when': have_dlpack},
  'computearray': compute_suite,
  'computechanges': compute_suite + {'deps': dependency('gstreamer-controller-1.0')},
  'computecuda': compute_suite + {'cuda': true},
  'computeerrors': compute_suite,
  'computemulti': compute_suite,
  'computevideo': compute_suite,
  'computezero': compute_suite,
  'limits': compute_suite + {'bundle': false},
  'choices': compute_suite + {'cuda': true, 'once': true},
  'pattern': {'cuda': true},
  'bridge': {'cuda': true},
  'smooth': {'cuda': true},
  'sharing': {'cuda': true},
  'ordering': {'cuda': true, 'mirrored': true},
  'holding': {'cuda': true},
  'lifetime': {'cuda': true},
  'nvcodec': {'cuda': true},
  'stockvulkan': {'cuda': true, 'mirrored': true},
  'relinking': {'cuda': true, 'mirrored': true},
  'drivers': {'cuda': true},
  'walk': {'cuda': true, 'mirrored': true},
  'faults': fault_suite,
  'appfaults': fault_suite,
  'budget': {'cuda': true, 'bundle': false},
  'shaderfaults': fault_suite + {'once': true},
  'doctor': {'cuda': true},
  'placebo': {'when': have_placebo, 'deps': m_dep},
  'placebocuda': {'when': have_placebo, 'cuda': true},
  'display': {'bundle': false},
  'rtsp': {'when': gstrtspserver_dep.found(), 'deps': gstrtspserver_dep, 'bundle': false},
}

foreach name, suite : suites
  uses_cuda = suite.get('cuda', false)
  if not suite.get('when', true) or (uses_cuda and not have_cuda)
    continue
  endif
  program = executable(name, name + '.c', suite.get('sources', []),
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
