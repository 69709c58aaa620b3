# Not shader_dep, whose link arguments would hide the sanitizers' runtime from the library.
front_end_dep = declare_dependency(
  link_with: shader_lib,
  dependencies: [gpubridge_dep, spirv_cross_dep],
)

# Each target's seeds, and whatever fuzzing has found, are replayed as a test. A compiler that has
# libFuzzer also builds fuzz-NAME on request.
fuzz_targets = {
  'cube': front_end_dep,
  'effect': front_end_dep,
  'npy': gpubridge_dep,
  'params': front_end_dep,
}
if have_decompress
  fuzz_targets += {'compressed': decoder_dep}
endif

foreach name, dep : fuzz_targets
  test('fuzz-' + name, executable('replay-' + name, name + '.c', 'replay.c', dependencies: dep),
    args: meson.current_source_dir() / 'seeds' / name,
    suite: ['unit', 'no-bundle'],
    timeout: 300,
  )
  if cc.get_id() == 'clang'
    executable('fuzz-' + name, name + '.c',
      build_by_default: false,
      dependencies: dep,
      link_args: '-fsanitize=fuzzer',
    )
  endif
endforeach
