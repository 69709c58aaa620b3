cargo = find_program('cargo', version: '>= 1.87', required: get_option('wgsl'))
conf.set('HAVE_WGSL', cargo.found())
summary('WGSL (needs Rust 1.87)', cargo.found(), bool_yn: true)

wgsl_dep = []
if cargo.found()
  wgsl_lib = custom_target('gstwgsl',
    output: 'libgstwgsl.a',
    command: [find_program('build.sh'), cargo, meson.current_build_dir() / 'target', '@OUTPUT@'],
    depend_files: files('Cargo.lock', 'Cargo.toml', 'src/compiler.rs', 'src/guards.rs',
      'src/lib.rs', 'src/mentions.rs'),
    console: true,
  )
  wgsl_dep = declare_dependency(
    link_with: wgsl_lib,
    dependencies: [dependency('threads'), dependency('dl'), m_dep],
  )
endif
