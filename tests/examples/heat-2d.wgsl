// The heat equation on a plate whose edges keep their temperature.
//gst:param steps = 1000
//gst:param rate = 0.2
//gst:repeat steps

struct Params { rate: f32, gst_dim0: u32, gst_dim1: u32 }

@group(0) @binding(0) var<storage, read> before: array<f32>;
@group(0) @binding(1) var<storage, read_write> after: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2(params.gst_dim1, params.gst_dim0);
    if any(id.xy >= size) {
        return;
    }
    let i = id.y * size.x + id.x;
    let around = before[i - 1] + before[i + 1] + before[i - size.x] + before[i + size.x];
    let is_edge = any(id.xy == vec2(0)) || any(id.xy == size - 1);
    after[i] = before[i] + select(params.rate * (around - 4 * before[i]), 0, is_edge);
}
