# The stages as resources, in two builds. Tests link the one that counts what must not happen.
inflate_shaders = {}
foreach build, flags : {'plain': [], 'checked': ['-DCHECKED']}
  modules = []
  entries = ''
  foreach stage, kind : {'upload': '', 'search': '', 'decode': '', 'copy-member': 'CHUNK_MEMBER',
      'copy-middle': 'CHUNK_MIDDLE', 'resolve': '', 'pack': '', 'crc': ''}
    name = '@0@-@1@.spv'.format(stage, build)
    entries += '<file alias="@0@.spv">@1@</file>'.format(stage, name)
    modules += custom_target(name,
      input: stage.split('-')[0] + '.comp',
      output: name,
      depfile: name + '.d',
      command: [find_program('glslc'), '--target-env=vulkan1.2', '-O', flags, '-DKIND=' + kind,
        '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
  inflate_shaders += {build: import('gnome').compile_resources('stages-' + build,
    configure_file(input: 'stages.gresource.xml.in', output: build + '.gresource.xml',
      configuration: {'FILES': entries}),
    dependencies: modules,
    c_name: 'inflate_stages',
  )}
endforeach
