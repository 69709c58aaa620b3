shaderc_dep = dependency('shaderc')

conf.set('HAVE_SHADERC_RELAXED_RULES',
  cc.has_function('shaderc_compile_options_set_vulkan_rules_relaxed', dependencies: shaderc_dep))

builtin_names = []
builtin_entries = ''
foreach file : builtin_shaders
  builtin_names += fs.name(file).split('.')[1] == 'comp' ? fs.stem(file) : []
  builtin_entries += '<file>@0@</file>'.format(fs.name(file))
endforeach
conf.set_quoted('BUILTIN_NAMES', ', '.join(builtin_names))
builtin_files = import('gnome').compile_resources('builtin-files',
  configure_file(input: 'builtins.gresource.xml.in', output: '@BASENAME@',
    configuration: {'FILES': builtin_entries}),
  source_dir: meson.project_source_root() / 'shaders',
  c_name: 'gst_gpu_builtins',
)

shader_lib = static_library('gpubridgeshader', spirv_sources, builtin_files,
  files(
    'annotate.c',
    'builtins.c',
    'chain.c',
    'code.c',
    'cube.c',
    'defaults.c',
    'dialect.c',
    'directives.c',
    'expr.c',
    'facts.c',
    'factsource.c',
    'formatfacts.c',
    'fragment.c',
    'fuse.c',
    'glsl.c',
    'isf.c',
    'isfheader.c',
    'layout.c',
    'lex.c',
    'load.c',
    'macros.c',
    'params.c',
    'picture.c',
    'reflect.c',
    'role.c',
    'shader.c',
    'shapefacts.c',
    'source.c',
    'table.c',
    'transition.c',
    'value.c',
    'watch.c',
    'wgsl.c',
  ),
  # Debian's shaderc exports its own SPIRV-Tools, which must not be taken for the one in our headers.
  dependencies: [gpubridge_dep, spirv_tools_dep, shaderc_dep, spirv_cross_dep, wgsl_dep, m_dep,
    dependency('gdk-pixbuf-2.0'), dependency('json-glib-1.0'), dependency('threads')],
  gnu_symbol_visibility: 'hidden',
)

shader_dep = declare_dependency(
  link_with: shader_lib,
  dependencies: [gpubridge_dep, spirv_cross_dep.partial_dependency(compile_args: true)],
  # Keeps the symbols of SPIRV-Tools and Rust from meeting other copies in the process.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'],
)
