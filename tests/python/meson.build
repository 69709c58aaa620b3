examples_env = test_env
examples_env.set('RUN_KERNEL', run_kernel.full_path())

have_package = is_variable('python_package')
package_env = test_env
cuda_package_env = cuda_test_env
if have_package
  package_env.set('PYTHONPATH', python_path)
  cuda_package_env.set('PYTHONPATH', python_path)
endif
typelib_env = test_env
typelib_env.prepend('GI_TYPELIB_PATH', fs.parent(gpubridge_lib.full_path()))
typelib_env.prepend('LD_LIBRARY_PATH', fs.parent(gpubridge_lib.full_path()))

have_wgsl = cargo.found()
negotiation_env = test_env
negotiation_env.set('HAVE_WGSL', have_wgsl.to_string())
# The manual describes a build with every part.
have_all = have_cuda and have_decompress and have_placebo and have_wgsl
weakest_profile = gpu_profiles.length() > 0 ? ['v3d'] : []
filter_suite = {'modules': ['numpy', 'PIL', 'scipy'], 'bundle': true, 'variants': gpu_profiles}
effect_suite = {'modules': ['gi', 'moderngl', 'numpy', 'PIL', 'scipy']}

# One line a suite, run from NAME.py, which reports through tap.py. Keys, all optional:
#   label (by default `elements`), seconds, variants, when: as in tests/meson.build
#   env: what it runs with, by default test_env
#   file: the NAME of its file, if that is another suite's
#   modules: what it imports, by default NumPy
#   bundle: true runs it from the bundle too, with the GPU host's Python
python_suites = {
  'acrossframes': {'modules': ['gi', 'numpy'], 'variants': weakest_profile, 'seconds': 5},
  'arrayalgorithms': filter_suite + {'seconds': 40, 'variants': weakest_profile},
  'arrayfiles': {'seconds': 10},
  'arrayfilters': filter_suite + {'seconds': 50, 'variants': weakest_profile},
  'arrayparts': {'env': cuda_test_env, 'modules': ['gi', 'numpy'], 'seconds': 3},
  'cameras': {'when': have_package and gstrtspserver_dep.found(), 'env': package_env, 'label': 'stress',
    'modules': ['gi', 'numpy'], 'seconds': 20},
  'chains': filter_suite + {'seconds': 40, 'env': negotiation_env, 'variants': weakest_profile},
  'debayer': {'modules': ['gi', 'numpy', 'scipy']},
  'docs': {'when': have_all, 'env': cuda_test_env, 'label': 'stress', 'modules': ['gi', 'numpy', 'PIL'], 'seconds': 50},
  'effects': effect_suite + {'seconds': 4},
  'effectsets': effect_suite + {'label': 'stress', 'seconds': 15},
  'examples': {'when': have_wgsl, 'env': examples_env},
  'fashionmnist': {'when': have_decompress and have_wgsl, 'env': cuda_test_env, 'seconds': 13},
  'firstshader': {'modules': ['numpy', 'PIL']},
  'kernels': {'when': have_decompress and have_wgsl, 'env': cuda_test_env, 'modules': ['gi', 'numpy'], 'seconds': 20},
  'largearrays': {'when': have_decompress, 'label': 'stress', 'seconds': 20},
  'layering': {'label': 'unit', 'modules': []},
  'layouts': {'modules': ['gi', 'numpy', 'PIL', 'scipy'], 'variants': weakest_profile, 'seconds': 4},
  'levels': {'modules': ['gi', 'numpy', 'PIL', 'scipy'], 'seconds': 5},
  'multifilters': filter_suite,
  'multitime': {'modules': ['gi', 'numpy'], 'seconds': 8},
  'negotiation': {'env': negotiation_env, 'modules': ['gi', 'numpy'], 'seconds': 15},
  'orientation': {'modules': ['gi', 'numpy'], 'seconds': 5},
  'otherformats': {'when': have_decompress, 'seconds': 5},
  'othergpus': {
    'when': gpu_profiles.length() > 0 and have_all,
    'env': variant_envs.get('v3d', test_env),
    'label': 'variants',
    'modules': ['numpy', 'scipy'],
    'seconds': 25,
  },
  'package': {'when': have_package and have_all, 'env': package_env, 'modules': ['numpy', 'PIL'], 'seconds': 10},
  'package-cuda': {'file': 'package', 'when': have_package and have_all, 'env': cuda_package_env,
    'label': 'variants', 'modules': ['numpy', 'PIL'], 'bundle': true},
  'pixelformats': {'modules': ['gi', 'numpy', 'scipy'], 'label': 'stress', 'variants': gpu_profiles, 'seconds': 60},
  'preprocess': {'when': have_typelib, 'env': typelib_env, 'modules': ['gi', 'numpy', 'PIL', 'scipy'], 'seconds': 10},
  'pytorch': {'when': have_package and have_cuda and have_wgsl, 'env': package_env, 'bundle': true},
  'qos': {'when': have_placebo, 'modules': ['gi', 'numpy']},
  'realclips': {'label': 'stress', 'seconds': 30},
  'regions': {'modules': ['gi', 'numpy', 'PIL', 'scipy']},
  'spatialfilters': filter_suite + {'seconds': 15},
  'videofilters': filter_suite + {'seconds': 10},
}

# These judge the shaders' arithmetic with many runs of the same C code.
numeric_suites = [
  'arrayalgorithms', 'arrayfilters', 'debayer', 'docs', 'effectsets', 'fashionmnist', 'largearrays',
  'levels', 'multifilters', 'orientation', 'pixelformats', 'realclips', 'spatialfilters',
  'videofilters',
]

foreach name, suite : python_suites
  if not suite.get('when', true)
    continue
  endif
  python = import('python').find_installation('python3',
    modules: suite.get('modules', ['numpy']),
    required: get_option('tests'),
  )
  if not python.found()
    continue
  endif
  options = {
    'args': ['python3', '-B', meson.current_source_dir() / suite.get('file', name) + '.py'],
    'depends': [cuda_test_depends, run_kernel, get_variable('python_package', [])],
    'priority': suite.get('seconds', 0),
    'protocol': 'tap',
    'timeout': 900,
  }
  test(name, find_program('env'),
    env: suite.get('env', test_env),
    suite: [
      suite.get('label', 'elements'),
      suite.get('bundle', false) ? [] : 'no-bundle',
      name in numeric_suites ? 'numeric' : [],
    ],
    kwargs: options,
  )
  foreach variant : suite.get('variants', [])
    test(name + '-' + variant, find_program('env'),
      env: variant_envs[variant],
      suite: ['variants', 'no-bundle'],
      kwargs: options,
    )
  endforeach
endforeach
