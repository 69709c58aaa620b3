# Applications build the crate with Cargo. Meson only builds its tests, and only when they are to
# run, since wgpu takes minutes to compile. Before 1.7, Meson builds every test by default.
wgpu_option = get_option('wgpu').disable_auto_if(meson.version().version_compare('< 1.7'))
wgpu_cargo = find_program('cargo', version: '>= 1.92', required: wgpu_option)
summary('wgpu tests (need Rust 1.92)', wgpu_cargo.found(), bool_yn: true)
if not wgpu_cargo.found()
  subdir_done()
endif

wgpu_tests = custom_target('handoff',
  output: 'handoff',
  command: [find_program('build.sh'), wgpu_cargo, meson.current_build_dir() / 'target',
    gpubridge_lib, '@OUTPUT@'],
  build_always_stale: true,
  build_by_default: false,
  console: true,
)
if meson.version().version_compare('>= 1.4')
  options = {'depends': cuda_test_depends, 'priority': 20, 'protocol': 'tap', 'timeout': 900}
  test('wgpu', wgpu_tests, env: cuda_test_env, suite: 'elements', kwargs: options)
  if 'host-waits' in variant_envs
    test('wgpu-host-waits', wgpu_tests,
      env: variant_envs['host-waits'],
      suite: ['variants', 'no-bundle'],
      kwargs: options,
    )
  endif
else
  error('The wgpu tests need Meson 1.4 or later')
endif
