fault_suite = {'sources': files('faulttest.c'), 'cuda': true, 'bundle': false}

# Suites that repeat, exhaust or break things. tests/meson.build explains the keys.
suites += {'stress': {
  'appfaults': fault_suite,
  'budget': {'cuda': true, 'bundle': false},
  'faults': fault_suite,
  'lifetime': {'cuda': true},
  'limits': compute_suite + {'bundle': false},
  'shaderfaults': fault_suite + {'once': true},
  'walk': {'cuda': true, 'mirrored': true},
}}
