spirv_cross_dep = dependency('spirv-cross-c-shared')
# Usually static, and C++.
spirv_tools_dep = [dependency('SPIRV-Tools'), cc.find_library('stdc++')]

spirv_sources = files(
  'access.c',
  'addressing.c',
  'clamp.c',
  'constants.c',
  'fold.c',
  'imageformats.c',
  'indexing.c',
  'module.c',
  'pointwise.c',
  'proof.c',
  'scalar.c',
  'spareoffsets.c',
  'term.c',
  'writer.c',
  'zeroreads.c',
  'zerovariables.c',
)
