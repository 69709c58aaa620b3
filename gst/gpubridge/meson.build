gpubridge_headers = files(
  'gpubridge.h',
  'gstgpuarray.h',
  'gstgpuarrayinfo.h',
  'gstgpubatchmeta.h',
  'gstgpucontext.h',
  'gstgpucuda.h',
  'gstgpudlpack.h',
  'gstgpuerror.h',
  'gstgpukernel.h',
  'gstgpulocation.h',
  'gstgpuqueue.h',
  'gstgpusyncmeta.h',
)

gpubridge_sources = files(
  'gstgpuarray.c',
  'gstgpuarrayread.c',
  'gstgpubatchmeta.c',
  'gstgpucontext.c',
  'gstgpudlpack.c',
  'gstgpuerror.c',
  'gstgpukernel.c',
  'gstgpumemory.c',
  'gstgpuqueue.c',
  'gstgputypes.c',
  'sample.c',
)
if have_cuda
  gpubridge_sources += files('gstgpucuda.c', 'gstgpuwrapper.c')
else
  gpubridge_sources += files('nocuda.c')
endif

have_dlpack = cc.has_header('dlpack/dlpack.h', required: get_option('dlpack'))
conf.set('HAVE_DLPACK', have_dlpack)

gpubridge_deps = [gst_dep, gstbase_dep, gstvideo_dep, gstvulkan_dep, vulkan_dep, gio_dep]
subdir('internal')

# In a wheel a library can have no links, and no dot but the last.
gpubridge_lib = shared_library(get_option('wheel') ? 'gstgpubridge' : 'gstgpubridge-' + api_version,
  gpubridge_sources,
  include_directories: root_inc,
  dependencies: [gpubridge_deps, cuda_dep, m_dep],
  link_with: private_lib,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'gpubridge.map',
  link_depends: 'gpubridge.map',
  kwargs: get_option('wheel') ? {} : {'version': '0.1.0'},
  install: true,
  install_dir: libdir,
  install_rpath: '$ORIGIN' / meson.project_name(),
)

# Applications reach a pipeline's buffers through appsrc and appsink, so they get those too.
gstapp_dep = dependency('gstreamer-app-1.0', version: gst_req)
gpubridge_public_dep = declare_dependency(
  link_with: gpubridge_lib,
  include_directories: root_inc,
  dependencies: [gpubridge_deps, gstapp_dep],
)
meson.override_dependency('gstreamer-gpubridge-' + api_version, gpubridge_public_dep)
# For this project's own plugins, tools and tests.
gpubridge_dep = declare_dependency(link_with: private_lib, dependencies: gpubridge_public_dep)

install_headers(gpubridge_headers, subdir: 'gstreamer-1.0/gst/gpubridge')
import('pkgconfig').generate(gpubridge_lib,
  name: 'gstreamer-gpubridge-' + api_version,
  description: 'GPU memory shared between CUDA and Vulkan in GStreamer',
  requires: [gpubridge_deps, gstapp_dep],
  subdirs: 'gstreamer-1.0',
)

gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
gir_dep = dependency('gobject-introspection-1.0', required: get_option('introspection'))
have_typelib = gir_scanner.found() and gir_dep.found()
if have_typelib
  import('gnome').generate_gir(gpubridge_lib,
    sources: gpubridge_headers,
    namespace: 'GstGpu',
    nsversion: api_version,
    identifier_prefix: 'GstGpu',
    symbol_prefix: ['gst_gpu', 'gst'],
    header: 'gst/gpubridge/gpubridge.h',
    export_packages: 'gstreamer-gpubridge-' + api_version,
    includes: ['Gio-2.0', 'Gst-1.0', 'GstVideo-1.0', 'GstVulkan-1.0'],
    # The scanner registers our types, and a meta's needs GStreamer initialised.
    extra_args: ['--quiet', '--add-init-section=extern void gst_init (int *, char ***);'
      + 'g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE); gst_init (NULL, NULL);'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
