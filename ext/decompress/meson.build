decompress_option = get_option('decompress')
decompress_deps = []
have_decompress = true
foreach name : ['libarchive', 'libisal', 'libdeflate', 'liblz4', 'libzstd', 'zlib']
  decompress_deps += dependency(name, required: decompress_option)
  have_decompress = have_decompress and decompress_deps[-1].found()
endforeach
if not have_decompress
  decoder_dep = []
  inflate_shaders = {'checked': []}
  subdir_done()
endif

subdir('vulkan/shaders')

# All that reads compressed data. It needs no pad, so tests and fuzzers can link it.
decoder_sources = files(
  'container/block.c',
  'container/format.c',
  'container/gpuoutput.c',
  'container/group.c',
  'container/gzipheader.c',
  'container/gzipsearch.c',
  'container/input.c',
  'container/workers.c',
  'cpu/deflate.c',
  'cpu/frame.c',
  'cpu/gzip.c',
  'cpu/members.c',
  'cpu/output.c',
  'cpu/parallelinflate.c',
  'cpu/serial.c',
  'cpu/unpacker.c',
  'cpu/zip.c',
  'decoder.c',
  'heuristic.c',
  'vulkan/stages.c',
  'vulkan/vulkanbackend.c',
  'vulkan/vulkanoutput.c',
)
decoder_dep = declare_dependency(
  link_with: static_library('decoder', decoder_sources,
    dependencies: [gpubridge_dep, decompress_deps],
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: [gpubridge_dep, decompress_deps],
)

plugins += shared_module('gstgpubridgedecompress',
  files('gstgpudecompress.c', 'progress.c', 'reader.c', 'writer.c'), inflate_shaders['plain'],
  have_cuda ? ['nvcomp/cudaoutput.c', 'nvcomp/library.c', 'nvcomp/nvcomp.c']
    : ['nvcomp/nocudaoutput.c', 'nvcomp/nonvcomp.c'],
  dependencies: [decoder_dep, gmodule_dep, cuda_dep],
  kwargs: plugin_options,
)
