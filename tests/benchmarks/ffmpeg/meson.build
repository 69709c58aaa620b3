prefix = get_option('bench-ffmpeg')
ffmpeg_deps = []
foreach name : ['avfilter', 'avutil']
  if prefix == ''
    ffmpeg_deps += dependency('lib' + name, required: false)
  else
    ffmpeg_deps += declare_dependency(
      compile_args: ['-isystem', prefix / 'include'],
      dependencies: cc.find_library(name, dirs: prefix / 'lib'),
    )
  endif
endforeach
if ffmpeg_deps[0].found() and ffmpeg_deps[1].found()
  ffmpeg = executable('ffmpeg-peer', 'filters.c', 'graph.c', 'main.c', 'roundtrip.c',
    dependencies: [filters_dep, ffmpeg_deps, m_dep],
    # In a bundle, FFmpeg's libraries and all that they load are found beside it.
    build_rpath: '$ORIGIN/lib',
    link_args: '-Wl,--disable-new-dtags',
  )
  benchmark('ffmpeg', ffmpeg, env: bench_env, timeout: 600)
  benchmark('ffmpeg-filters', ffmpeg, args: 'filters', env: bench_env, depends: test_depends,
    timeout: 600,
  )
endif
