// Two outputs: `radius` is the stream, and `angle` rides with it as a result.

@group(0) @binding(0) var<storage, read> points: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> radius: array<f32>;
@group(0) @binding(2) var<storage, read_write> angle: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    radius[id.x] = length(points[id.x]);
    angle[id.x] = atan2(points[id.x].y, points[id.x].x);
}
