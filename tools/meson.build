doctor = executable('gst-gpubridge-doctor', 'devices.c', 'doctor.c', 'report.c',
  'shortfalls.c', 'trials.c', have_cuda ? 'cudadevices.c' : 'nocuda.c',
  dependencies: [gpubridge_dep, cuda_dep],
  install: true,
  install_rpath: get_option('prefix') / private_libdir,
)
