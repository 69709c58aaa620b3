test_support_deps = [gstcheck_dep, gstapp_dep, gstvideo_dep, dl_dep, m_dep]
test_support_dep = declare_dependency(
  link_with: static_library('gputest',
    'bridge.c', 'cap.c', 'footprint.c', 'frames.c', 'needs.c', 'pipeline.c', 'runner.c',
    include_directories: root_inc,
    dependencies: test_support_deps,
  ),
  include_directories: '.',
  dependencies: test_support_deps,
)

subdir('compressed')
subdir('tsan')

compute_suite = {'sources': files('computetest.c')}
decompress_suite = {
  'when': have_decompress,
  'sources': files('decompresstest.c'),
  'deps': [compressed_dep, gmodule_dep],
}
