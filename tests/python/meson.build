# One line a suite, run from NAME.py with the condition under which it applies. Their expected
# values come from NumPy, and they report through tap.py.
python_suites = {
  'arrayfiles': true,
  'firstshader': true,
  'layering': true,
  'oldformats': have_decompress,
  'pytorch': have_cuda and have_dlpack and cargo.found(),
}

numpy_python = import('python').find_installation('python3', modules: ['numpy'],
  required: get_option('tests'))
foreach name, applies : numpy_python.found() ? python_suites : {}
  if applies
    test(name, numpy_python, args: ['-B', files(name + '.py')], protocol: 'tap', env: test_env,
      depends: test_depends, suite: 'no-bundle', timeout: 900)
  endif
endforeach

if numpy_python.found() and cargo.found()
  examples_env = test_env
  examples_env.set('RUN_KERNEL', run_kernel.full_path())
  examples_env.set('HAVE_DLPACK', have_dlpack.to_string())
  examples_env.prepend('LD_LIBRARY_PATH', fs.parent(gpubridge_lib.full_path()))
  test('examples', numpy_python, args: ['-B', files('examples.py')], protocol: 'tap',
    env: examples_env, depends: [test_depends, run_kernel], suite: 'no-bundle', timeout: 900)
endif

if numpy_python.found() and have_decompress and cargo.found()
  test('fashionmnist', numpy_python, args: ['-B', files('fashionmnist.py')], protocol: 'tap',
    env: cuda_test_runs['']['env'], depends: cuda_test_depends, suite: 'no-bundle', timeout: 900)
endif

# The manual describes a build with every part.
gi_python = import('python').find_installation('python3', modules: ['gi', 'numpy', 'PIL'],
  required: false)
if gi_python.found() and have_cuda and have_decompress and have_placebo and cargo.found()
  test('docs', gi_python, args: ['-B', files('docs.py')], protocol: 'tap',
    env: cuda_test_runs['']['env'], depends: cuda_test_depends, suite: 'no-bundle', timeout: 900)
endif

# These also run from the bundle, with the GPU host's Python.
filter_python = import('python').find_installation('python3', modules: ['numpy', 'PIL', 'scipy'],
  required: get_option('tests'))
foreach name : filter_python.found() ? ['arrayfilters', 'multifilters', 'videofilters'] : []
  test(name, find_program('env'), args: ['python3', '-B', meson.current_source_dir() / name + '.py'],
    protocol: 'tap', env: test_env, depends: test_depends, timeout: 900)
endforeach
