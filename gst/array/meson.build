plugins += shared_module('gstgpubridgearray',
  files('framer.c', 'gstarrayparse.c', 'hostbytes.c', 'puller.c'),
  files('gstarrayenc.c', 'npywriter.c', 'plugin.c', 'text.c'),
  have_cuda ? 'cudabytes.c' : 'nocuda.c',
  dependencies: [gpubridge_dep, m_dep, cuda_dep],
  kwargs: plugin_options,
)
