subdir('spirv')
subdir('shader')

conversion_shaders = import('gnome').compile_resources('conversion-shaders',
  'conversion.gresource.xml',
  c_name: 'gst_gpu_conversion',
)

vulkan_sources = files(
  'arraycaps.c',
  'caps.c',
  'colour.c',
  'converter.c',
  'coverage.c',
  'descriptors.c',
  'engine.c',
  'gstvulkancompute.c',
  'gstvulkancomputemulti.c',
  'image.c',
  'knobs.c',
  'media.c',
  'mixer.c',
  'multipad.c',
  'plan.c',
  'plugin.c',
  'ports.c',
  'program.c',
  'recipe.c',
  'runner.c',
  'script.c',
  'settings.c',
  'shape.c',
  'supplies.c',
  'support.c',
  'timer.c',
  'videocaps.c',
)

plugins += shared_module('gstgpubridgevulkan', vulkan_sources, conversion_shaders,
  dependencies: shader_dep,
  kwargs: plugin_options,
)
