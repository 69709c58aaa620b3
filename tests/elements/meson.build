gstcontroller_dep = dependency('gstreamer-controller-1.0')
gstrtspserver_dep = dependency('gstreamer-rtsp-server-1.0', required: false)
decompress_suite = {'when': have_decompress, 'sources': files('decompresstest.c')}

# Suites that use the elements and the library as applications do. tests/meson.build explains the keys.
suites += {'elements': {
  'apparrays': {},
  'appcuda': {'cuda': true},
  'appvulkan': {},
  'bridge': {'cuda': true},
  'choices': compute_suite + {'cuda': true, 'once': true},
  'computearray': compute_suite,
  'computechanges': compute_suite + {'deps': gstcontroller_dep},
  'computecuda': compute_suite + {'cuda': true},
  'computeerrors': compute_suite,
  'computemulti': compute_suite,
  'computevideo': compute_suite,
  'computezero': compute_suite,
  'decompress': decompress_suite + {'deps': compressed_dep},
  'decompresscuda': decompress_suite + {'cuda': true, 'deps': [compressed_dep, gmodule_dep]},
  'display': {'bundle': false},
  'dlpack': {'cuda': true, 'when': have_dlpack},
  'doctor': {'cuda': true},
  'drivers': {'cuda': true},
  'holding': {'cuda': true},
  'nvcodec': {'cuda': true},
  'ordering': {'cuda': true, 'mirrored': true},
  'pattern': {'cuda': true},
  'placebo': {'when': have_placebo, 'deps': m_dep},
  'placebocuda': {'when': have_placebo, 'cuda': true},
  'relinking': {'cuda': true, 'mirrored': true},
  'rtsp': {'when': gstrtspserver_dep.found(), 'deps': gstrtspserver_dep, 'bundle': false},
  'sharing': {'cuda': true},
  'smooth': {'cuda': true},
  'stockvulkan': {'cuda': true, 'mirrored': true},
}}
