// Luma and colour differences by the weights of BT.709. Cb and Cr run from -0.5 to 0.5.

const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);
const vec2 CHROMA_SPAN = 2.0 * (1.0 - LUMA.br);

vec3 to_ycbcr(vec3 rgb)
{
  float y = dot(rgb, LUMA);
  return vec3(y, (rgb.br - y) / CHROMA_SPAN);
}

// Colours are not premultiplied. Where nothing is opaque, the result has the colour of @below.
vec4 over(vec4 above, vec4 below)
{
  float alpha = mix(below.a, 1.0, above.a);
  return vec4(alpha > 0.0 ? mix(below.rgb, above.rgb, above.a / alpha) : below.rgb, alpha);
}
