shaderc_dep = dependency('shaderc')
spirv_cross_dep = dependency('spirv-cross-c-shared')
# Usually static, and C++.
spirv_tools_dep = [dependency('SPIRV-Tools'), cc.find_library('stdc++')]

conf.set('HAVE_SHADERC_RELAXED_RULES',
  cc.has_function('shaderc_compile_options_set_vulkan_rules_relaxed', dependencies: shaderc_dep))

builtin_table = custom_target('builtin-files',
  input: builtin_shaders,
  output: 'builtinfiles.c',
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
)

# vulkanplacebo reads its files with this too.
shader_text_sources = files('text.c')

shader_lib = static_library('gpubridgeshader',
  files(
    'access.c',
    'anyformat.c',
    'bindings.c',
    'builtins.c',
    'constants.c',
    'cube.c',
    'declare.c',
    'directives.c',
    'formula.c',
    'glsl.c',
    'kernel.c',
    'layout.c',
    'macros.c',
    'module.c',
    'params.c',
    'reflect.c',
    'shader.c',
    'source.c',
    'spareoffsets.c',
    'stream.c',
    'table.c',
    'value.c',
    'watch.c',
    'wgslfront.c',
  ),
  shader_text_sources,
  builtin_table,
  dependencies: [gpubridge_dep, shaderc_dep, spirv_cross_dep, spirv_tools_dep, wgsl_dep, m_dep],
  gnu_symbol_visibility: 'hidden',
)

shader_dep = declare_dependency(
  link_with: shader_lib,
  dependencies: [gpubridge_dep, spirv_cross_dep.partial_dependency(compile_args: true)],
  # Keeps the symbols of SPIRV-Tools and Rust from meeting other copies in the process.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'],
)
