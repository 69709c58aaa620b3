# scripts/sanitize/wrap.sh preloads it, and names it as a tracer.
if '@0@'.format(get_option('b_sanitize')).contains('thread')
  shared_module('gsttsan', 'annotations.c', 'tracer.c',
    include_directories: root_inc,
    dependencies: [gst_dep, dl_dep],
  )
endif
