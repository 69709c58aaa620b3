fault_suite = {'sources': files('faulttest.c'), 'cuda': true, 'bundle': false, 'label': 'faults'}

# Suites that repeat, exhaust or break things. tests/meson.build explains the keys.
suites += {'stress': {
  'appfaults': fault_suite + {'seconds': 25},
  'budget': {'cuda': true, 'bundle': false},
  'decompressfaults': fault_suite + decompress_suite + {
    'sources': [fault_suite['sources'], decompress_suite['sources']], 'seconds': 30},
  'faults': fault_suite + {'variants': ['host-waits'], 'seconds': 40},
  'largefiles': decompress_suite + {'cuda': true, 'seconds': 20},
  'lifetime': {'cuda': true, 'seconds': 20},
  'limits': compute_suite + {'bundle': false, 'seconds': 30},
  'shaderfaults': fault_suite + {'seconds': 90},
  'walk': {'cuda': true, 'variants': ['host-waits', 'mirrored']},
  'walkjobs': decompress_suite + {'cuda': true, 'seconds': 20},
}}
