filters_dep = declare_dependency(
  link_with: static_library('benchfilters',
    'elements.c', 'filters.c', 'jobs.c', 'picture.c', 'reference.c', 'twins.c',
    dependencies: bench_dep,
  ),
  dependencies: bench_dep,
)
program = executable('bench-filters', 'main.c', dependencies: filters_dep)
benchmark('filters', program, env: bench_env, depends: test_depends, timeout: 600)
rehearsals += {'filters': [program, []]}
