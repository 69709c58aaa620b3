uniform float iTime;
#define TWICE(x) x + x
void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, dFdx(p) / iResolution.xy) * TWICE(iTime); }
