void mainImage(out vec4 colour, in vec2 pixel)
{
  vec2 uv = pixel / iResolution.xy;
  float depth = max(0.35 - uv.y, 0.0);
  uv += vec2(0.04 * depth * sin(150.0 * uv.y + 4.0 * iTime), 3.0 * depth);
  colour = texture(iChannel0, uv) * (depth > 0.0 ? vec4(0.6, 0.8, 1.0, 1.0) : vec4(1.0));
}
