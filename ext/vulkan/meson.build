subdir('spirv')
subdir('shader')
subdir('filter')
subdir('preprocess')

plugins += shared_module('gstgpubridgevulkan', 'gstvulkancompute.c', filter_sources, preprocess_sources,
  dependencies: shader_dep,
  kwargs: plugin_options,
)
