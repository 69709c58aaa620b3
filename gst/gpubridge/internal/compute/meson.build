copy_spirv = []
foreach name : ['copyimage', 'copybytes']
  copy_spirv += custom_target(name + '-spirv',
    input: name + '.comp',
    output: name + '.spv.h',
    command: [find_program('glslc'), '--target-env=vulkan1.2', '-O', '-mfmt=c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
