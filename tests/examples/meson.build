example_deps = [gpubridge_public_dep, gstapp_dep]

run_kernel = executable('run-kernel', 'run-kernel.c', dependencies: example_deps)

if have_cuda
  cuda_stage = executable('cuda-stage', 'cuda-stage.c', dependencies: [example_deps, cuda_dep])
  test('example-cuda-stage', cuda_stage, env: cuda_test_env, depends: cuda_test_depends,
    suite: 'elements', timeout: 120)
endif
