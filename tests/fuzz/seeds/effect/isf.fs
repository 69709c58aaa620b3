/*{ "DESCRIPTION": "All kinds of input", "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" }, { "NAME": "on", "TYPE": "bool", "DEFAULT": true },
    { "NAME": "gain", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 2, "LABEL": "Gain" },
    { "NAME": "mode", "TYPE": "long", "VALUES": [0, 2], "LABELS": ["a", "b"], "DEFAULT": 2 },
    { "NAME": "at", "TYPE": "point2D", "DEFAULT": [1, 2] }, { "NAME": "go", "TYPE": "event" },
    { "NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0, 0, 1] }],
  "IMPORTED": { "paper": { "PATH": "paper.png" } }, "PERSISTENT_BUFFERS": ["old"],
  "PASSES": [{ "TARGET": "old", "PERSISTENT": true, "FLOAT": true, "WIDTH": "floor($WIDTH/2.0)",
    "HEIGHT": 4 }, {}] }*/
float level = gain * TIME;
void main() { gl_FragColor = IMG_NORM_PIXEL(old, isf_FragNormCoord) * level + IMG_THIS_PIXEL(inputImage); }
