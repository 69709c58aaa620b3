images = '/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz'
if not have_decompress or not cargo.found() or not fs.is_file(images)
  subdir_done()
endif

program = executable('bench-inflate', 'engines.c', 'files.c', 'main.c', inflate_shaders['plain'],
  meson.project_source_root() / 'ext/decompress/nvcomp/library.c',
  dependencies: [bench_dep, compressed_dep, decoder_dep, gmodule_dep],
)
benchmark('inflate', program, args: images, env: bench_env, depends: test_depends, timeout: 600)
rehearsals += {'inflate': [program, [images]]}
