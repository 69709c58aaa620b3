// The sum of each row of a matrix, ported from CUDA: see docs/from-cuda.md.
//gst:output dim0
//gst:pass main over 256 * dim0
//gst:halo 0

struct Params { gst_dim1: u32 }

@group(0) @binding(0) var<storage, read> matrix: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> partial: array<u32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    for (var x = thread.x; x < params.gst_dim1; x += 256) {
        partial[thread.x] += matrix[block.x * params.gst_dim1 + x];
    }
    for (var apart = 128u; apart > 0; apart /= 2) {
        workgroupBarrier();
        if thread.x < apart {
            partial[thread.x] += partial[thread.x + apart];
        }
    }
    if thread.x == 0 {
        atomicAdd(&sums[block.x], partial[0]);
    }
}
