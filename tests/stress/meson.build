fault_suite = {'sources': files('faulttest.c'), 'cuda': true, 'bundle': false, 'label': 'faults'}

# Suites that repeat, exhaust or break things. tests/meson.build explains the keys.
suites += {'stress': {
  'appfaults': fault_suite + {'seconds': 20},
  'budget': {'cuda': true, 'bundle': false, 'seconds': 30},
  'faults': fault_suite + {'variants': ['host-waits'], 'seconds': 60},
  'lifetime': {'cuda': true, 'seconds': 30},
  'limits': compute_suite + {'bundle': false, 'seconds': 30},
  'shaderfaults': fault_suite + {'seconds': 90},
  'walk': {'cuda': true, 'variants': ['host-waits', 'mirrored'], 'seconds': 30},
}}
