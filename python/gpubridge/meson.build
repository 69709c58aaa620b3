python_sources = files('__init__.py', '_array.py', '_cutshort.py', '_kernel.py', '_libraries.py',
  '_load.py', '_native.pyi', '_pipeline.py', '_runtime.py', '_text.py', '_video.py', 'py.typed')
python3.install_sources(python_sources, subdir: 'gpubridge')

# With the copies, the package can be imported from the build folder.
python_package = [python3.extension_module('_native',
  '../native/arrays.c', '../native/handle.c', '../native/module.c', '../native/pipeline.c',
  dependencies: [gpubridge_public_dep, python_dep],
  limited_api: '3.11',
  subdir: 'gpubridge',
  install: true,
  install_rpath: get_option('wheel') ? '$ORIGIN/lib' : '',
)]
foreach source : python_sources
  python_package += fs.copyfile(source)
endforeach

python_path = fs.parent(meson.current_build_dir())
meson.add_devenv({'PYTHONPATH': python_path}, method: 'prepend')
