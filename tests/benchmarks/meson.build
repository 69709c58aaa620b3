if not have_cuda
  subdir_done()
endif

bench_deps = [test_support_dep, cuda_dep, gstvideo_dep, gstbase_dep]
bench_dep = declare_dependency(
  link_with: static_library('bench', 'direct.c', 'report.c', '../support/pattern/kernels.c',
    dependencies: [bench_deps, gpubridge_dep],
  ),
  dependencies: [bench_deps, gpubridge_dep],
)

rehearsals = {}
foreach name, deps : {
  'bare': dependency('shaderc'),
  'preprocess': m_dep,
  'roundtrip': [],
  'streams': gmodule_dep,
}
  program = executable(name, name + '.c', dependencies: [bench_dep, deps])
  benchmark(name, program, env: bench_env, depends: test_depends, timeout: 600)
  rehearsals += {name: [program, []]}
endforeach

if cargo.found()
  program = executable('bench-arrays', 'arrays.c', dependencies: [bench_dep, m_dep])
  benchmark('arrays', program, env: bench_env, depends: test_depends, timeout: 600)
  rehearsals += {'arrays': [program, []]}
endif

benchmark('pytorch', find_program('env'),
  args: ['python3', '-B', meson.current_source_dir() / 'pytorch.py'], env: bench_env, timeout: 600,
)

foreach n : ['1', '7']
  benchmark('decode-' + n, rehearsals['streams'][0], args: ['--decode', n], env: bench_env,
    depends: test_depends, timeout: 600,
  )
endforeach
foreach peer : ['opengl', 'system-memory']
  benchmark(peer, rehearsals['roundtrip'][0], args: ['--peer', peer], env: bench_env,
    depends: test_depends, timeout: 600,
  )
endforeach

subdir('inflate')
subdir('filters')

# Run by hand: it takes minutes.
soak = executable('soak', 'soak.c', dependencies: bench_dep)
rehearsals += {'soak': [soak, []], 'soak-others': [soak, ['--others']]}

foreach name, run : rehearsals
  test(name + '-rehearsal', run[0],
    args: ['--rehearse', run[1]],
    depends: cuda_test_depends,
    env: cuda_test_env,
    suite: [name == 'soak-others' ? 'stress' : 'elements', 'no-bundle'],
    timeout: 300,
  )
endforeach

subdir('ffmpeg')
