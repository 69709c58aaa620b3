records_spirv = custom_target('records-spirv',
  input: 'records.comp',
  output: 'records.spv.h',
  command: [find_program('glslc'), '--target-env=vulkan1.2', '-mfmt=c', '@INPUT@', '-o', '@OUTPUT@'],
)

plugins += shared_module('gstgpubridgearray',
  files('framer.c', 'gstarrayparse.c', 'puller.c', 'settings.c'),
  files('hostbytes.c', 'recordfinder.c', 'vulkanbytes.c'), records_spirv,
  files('filesink.c', 'gstarrayenc.c', 'npywriter.c', 'text.c'),
  files('gstgpuresult.c', 'plugin.c'),
  have_cuda ? 'cudabytes.c' : 'nocuda.c',
  dependencies: [gpubridge_dep, m_dep, cuda_dep],
  kwargs: plugin_options,
)
