project('gst-gpubridge', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.3',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
fs = import('fs')
api_version = '1.0'

python3 = import('python').find_installation(pure: false, required: get_option('python'))
# In a wheel, the libraries and plugins lie inside the Python package.
libdir = get_option('wheel') ? python3.get_install_dir() / 'gpubridge/lib' : get_option('libdir')
private_libdir = libdir / meson.project_name()
plugin_options = {
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': libdir / 'gstreamer-1.0',
  'install_rpath': '$ORIGIN/..' / meson.project_name() + (get_option('wheel') ? ':$ORIGIN/..' : ''),
  'install_tag': 'runtime',
}

gst_req = '>= 1.24'
gmodule_dep = dependency('gmodule-no-export-2.0')
gio_dep = dependency('gio-2.0', version: '>= 2.80')
gst_dep = dependency('gstreamer-1.0', version: gst_req)
gstbase_dep = dependency('gstreamer-base-1.0', version: gst_req)
gstvideo_dep = dependency('gstreamer-video-1.0', version: gst_req)
gstanalytics_dep = dependency('gstreamer-analytics-1.0', version: gst_req)
gstvulkan_dep = dependency('gstreamer-vulkan-1.0', version: gst_req)
vulkan_dep = dependency('vulkan', version: '>= 1.2')
m_dep = cc.find_library('m')

# Only cuda.h is needed to build: the driver is loaded at run time.
cuda_args = []
cuda_dirs = [get_option('cuda-include'), '/usr/local/cuda/include', '/opt/cuda/include']
if get_option('wheel')
  cuda_dirs += run_command(python3, '-c', 'import nvidia.cu13 as c; print(c.__path__[0])',
    check: false).stdout().strip() / 'include'
endif
foreach dir : cuda_dirs
  if cuda_args.length() == 0 and dir != '' and fs.is_file(dir / 'cuda.h')
    cuda_args = ['-isystem' + dir]
  endif
endforeach
cuda_option = get_option('cuda').require(cc.has_header('cuda.h', args: cuda_args),
  error_message: 'cuda.h was not found: install the CUDA Toolkit or set -Dcuda-include')
gstcuda_dep = dependency('gstreamer-cuda-1.0', version: gst_req, required: cuda_option)
have_cuda = gstcuda_dep.found()
cuda_dep = have_cuda ? declare_dependency(compile_args: cuda_args, dependencies: gstcuda_dep) : []

conf = configuration_data()
conf.set_quoted('PACKAGE', meson.project_name())
conf.set_quoted('VERSION', meson.project_version())
conf.set_quoted('GST_PACKAGE_ORIGIN', 'Unknown package origin')
conf.set('HAVE_CUDA', have_cuda)

# Virtual methods and callbacks have fixed signatures.
add_project_arguments('-Wno-unused-parameter', '-D_GNU_SOURCE', '-DGST_USE_UNSTABLE_API',
  language: 'c')
root_inc = include_directories('.')

# Each plugin appends its target, so that tests and `meson devenv` find it.
plugins = []

subdir('gst/gpubridge')
subdir('gst/array')
subdir('ext/cuda')
subdir('ext/decompress')
subdir('shaders')
subdir('ext/wgsl')
subdir('ext/vulkan')
subdir('ext/placebo')
if not get_option('wheel')
  subdir('tools')
endif

python_dep = python3.found() ? python3.dependency(required: get_option('python')) : python3
have_python = python_dep.found() and have_dlpack and python3.language_version().version_compare('>= 3.11')
if get_option('python').require(have_python,
    error_message: 'the package needs Python 3.11 and dlpack.h').allowed()
  subdir('python/gpubridge')
endif

configure_file(output: 'config.h', configuration: conf)

plugin_dirs = []
foreach plugin : plugins
  plugin_dirs += fs.parent(plugin.full_path())
endforeach
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dirs}, method: 'prepend')

if get_option('tests').allowed()
  subdir('tests')
endif
# After the tests, whose environment it uses.
if is_variable('cuda_test_env')
  subdir('ext/wgpu')
endif
