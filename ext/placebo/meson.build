placebo_dep = dependency('libplacebo', version: '>= 6.338', required: get_option('placebo'))
have_placebo = get_option('placebo').require(
  placebo_dep.found() and placebo_dep.get_variable('pl_has_vulkan', default_value: '1') == '1',
  error_message: 'libplacebo was built without Vulkan').allowed()

if have_placebo
  plugins += shared_module('gstgpubridgeplacebo',
    'backend.c', 'calls.c', 'frame.c', 'gstvulkanplacebo.c', 'hooks.c', 'params.c', 'quantiser.c',
    'renderer.c',
    dependencies: [gpubridge_dep, placebo_dep, m_dep],
    kwargs: plugin_options,
  )
endif
