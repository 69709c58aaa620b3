compressed_dep = []
if have_decompress
  compressed_dep = declare_dependency(
    link_with: static_library('compressed', 'compressed.c', 'randomdeflate.c',
      include_directories: root_inc,
      dependencies: [gst_dep, decompress_deps],
    ),
    include_directories: include_directories('.'),
    dependencies: decompress_deps,
  )
endif
