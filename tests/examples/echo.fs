/*{
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "fade", "TYPE": "float", "DEFAULT": 0.85 }
  ],
  "PASSES": [{ "TARGET": "echo", "PERSISTENT": true, "FLOAT": true }]
}*/
void main()
{
  vec4 earlier = IMG_PIXEL(echo, gl_FragCoord.xy + vec2(-8.0, 5.0));
  gl_FragColor = max(IMG_THIS_PIXEL(inputImage), fade * earlier);
}
