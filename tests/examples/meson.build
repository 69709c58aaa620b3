run_kernel = executable('run-kernel', 'run-kernel.c', dependencies: gpubridge_public_dep)

if have_cuda
  cuda_stage = executable('cuda-stage', 'cuda-stage.c', dependencies: [gpubridge_public_dep, cuda_dep])
  test('example-cuda-stage', cuda_stage, env: cuda_test_env, depends: cuda_test_depends,
    suite: 'elements', timeout: 120)
endif
