@group(0) @binding(0) var<storage, read> pixels: array<u32>;  // four to a word
@group(0) @binding(1) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
  if id.x < arrayLength(&result) {
    let pixel = (pixels[id.x / 4] >> (id.x % 4 * 8)) & 255;
    result[id.x] = (f32(pixel) - 128.0) * 0.0078125;
  }
}
