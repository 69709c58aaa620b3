# Suites that call the code directly. tests/meson.build explains the keys.
suites += {'unit': {
  'arrayinfo': {'bundle': false},
  'copier': {},
  'cube': {'deps': shader_dep, 'bundle': false},
  'decoder': {'when': have_decompress, 'deps': [compressed_dep, decoder_dep], 'seconds': 11},
  'inflate': {'when': have_decompress, 'deps': [compressed_dep, decoder_dep], 'seconds': 10,
    'sources': inflate_shaders['checked']},
  'shaderload': {'deps': shader_dep, 'bundle': false},
  'shaderparams': {'deps': shader_dep, 'bundle': false},
  'shaderreflect': {'deps': shader_dep, 'bundle': false},
  'support': {},
  'videofixate': {'bundle': false},
}}
