#version 100
precision mediump float;
varying vec2 v_texcoord;
uniform sampler2D tex;
uniform float width, height;

void main()
{
  vec4 ahead = texture2D(tex, v_texcoord + 1.0 / vec2(width, height));
  gl_FragColor = vec4(0.5 + texture2D(tex, v_texcoord).rgb - ahead.rgb, 1.0);
}
