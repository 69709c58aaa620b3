uniform vec2 centre; // = vec2(0.7, 0.6)
uniform float softness; // = 0.05

vec4 transition(vec2 uv)
{
  float radius = length((uv - centre) * vec2(ratio, 1.0)) / length(vec2(ratio, 1.0));
  float edge = progress * (1.0 + softness);
  return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - softness, edge, radius));
}
