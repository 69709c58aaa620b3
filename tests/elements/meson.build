gstcontroller_dep = dependency('gstreamer-controller-1.0')
gstrtspserver_dep = dependency('gstreamer-rtsp-server-1.0', required: false)
decompress_suite = {'when': have_decompress, 'sources': files('decompresstest.c')}

# Suites that use the elements and the library as applications do. tests/meson.build explains the keys.
suites += {'elements': {
  'apparrays': {},
  'appcuda': {'cuda': true, 'variants': ['host-waits'], 'seconds': 5},
  'appvulkan': {},
  'bridge': {'cuda': true, 'variants': ['host-waits'], 'seconds': 5},
  'choices': compute_suite + {'cuda': true},
  'computearray': compute_suite + {'seconds': 13},
  'computechanges': compute_suite + {'deps': gstcontroller_dep, 'seconds': 7},
  'computecuda': compute_suite + {'cuda': true, 'variants': ['host-waits']},
  'computeerrors': compute_suite,
  'computemulti': compute_suite + {'seconds': 7},
  'computevideo': compute_suite + {'seconds': 9},
  'computezero': compute_suite,
  'decompress': decompress_suite + {'deps': compressed_dep, 'seconds': 25},
  'decompresscuda': decompress_suite + {'cuda': true, 'deps': [compressed_dep, gmodule_dep], 'seconds': 35},
  'display': {'bundle': false},
  'dlpack': {'cuda': true, 'when': have_dlpack},
  'doctor': {'cuda': true, 'variants': ['host-waits']},
  'drivers': {'cuda': true},
  'holding': {'cuda': true, 'variants': ['host-waits']},
  'nvcodec': {'cuda': true},
  'ordering': {'cuda': true, 'variants': ['host-waits', 'mirrored'], 'seconds': 7},
  'pattern': {'cuda': true},
  'placebo': {'when': have_placebo, 'deps': m_dep, 'seconds': 12},
  'placebocuda': {'when': have_placebo, 'cuda': true, 'variants': ['host-waits']},
  'relinking': {'cuda': true, 'variants': ['mirrored']},
  'restart': {'when': have_decompress, 'cuda': true, 'deps': compressed_dep},
  'rtsp': {'when': gstrtspserver_dep.found(), 'deps': gstrtspserver_dep, 'bundle': false},
  'sharing': {'cuda': true, 'variants': ['host-waits']},
  'smooth': {'cuda': true},
  'stockvulkan': {'cuda': true, 'variants': ['host-waits', 'mirrored']},
  'testdriver': {'cuda': true, 'bundle': false},
}}
