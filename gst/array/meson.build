array_sources = files(
  'framer.c',
  'gstarrayenc.c',
  'gstarrayparse.c',
  'hostqueue.c',
  'npywriter.c',
  'plugin.c',
  'text.c',
)
if have_cuda
  array_sources += files('cudaqueue.c')
endif

plugins += shared_module('gstgpubridgearray', array_sources,
  dependencies: [gpubridge_dep, m_dep, cuda_dep],
  kwargs: plugin_options,
)
