uniform vec2 towards; // = vec2(0.0, 1.0)
uniform float a /* = 2 */, b; // = 0.5
uniform bool back; // = true
uniform sampler2D mask;
vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv + towards), progress * a); }
