decompress_option = get_option('decompress')
decompress_deps = []
foreach name : ['libisal', 'libdeflate', 'liblz4', 'libzstd', 'zlib']
  decompress_deps += dependency(name, required: decompress_option)
endforeach
have_decompress = true
foreach dep : decompress_deps
  have_decompress = have_decompress and dep.found()
endforeach
if not have_decompress
  decoder_dep = []
  subdir_done()
endif

# All that reads compressed data. It needs no pad or GPU, so tests and fuzzers can link it.
decoder_sources = files(
  'container/group.c',
  'cpu/members.c',
  'container/block.c',
  'decoder.c',
  'cpu/deflate.c',
  'container/format.c',
  'container/gzipsearch.c',
  'cpu/gzip.c',
  'container/input.c',
  'cpu/lzw.c',
  'cpu/output.c',
  'cpu/parallelinflate.c',
  'cpu/serial.c',
  'container/workers.c',
  'cpu/zip.c',
)
decoder_dep = declare_dependency(
  link_with: static_library('decoder', decoder_sources,
    dependencies: [gst_dep, decompress_deps],
    gnu_symbol_visibility: 'hidden',
    include_directories: root_inc,
  ),
  include_directories: root_inc,
  dependencies: [gst_dep, decompress_deps],
)

decompress_sources = files('gstgpudecompress.c', 'plugin.c', 'writer.c', 'reader.c')
if have_cuda
  decompress_sources += files('nvcomp/cudaoutput.c', 'nvcomp/library.c', 'nvcomp/nvcomp.c')
endif

plugins += shared_module('gstgpubridgenvcomp', decompress_sources,
  dependencies: [gpubridge_dep, decoder_dep, gmodule_dep, cuda_dep],
  kwargs: plugin_options,
)
