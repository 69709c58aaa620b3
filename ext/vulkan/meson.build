subdir('spirv')
subdir('shader')
subdir('filter')

plugins += shared_module('gstgpubridgevulkan', 'gstvulkancompute.c', filter_sources,
  dependencies: shader_dep,
  kwargs: plugin_options,
)
