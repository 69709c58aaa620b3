// What Shadertoy gives to a mainImage(). The element defines iChannelResolution.

layout(binding = 0) uniform sampler2D iChannel0;
layout(binding = 1) uniform sampler2D iChannel1;
layout(binding = 2) uniform sampler2D iChannel2;
layout(binding = 3) uniform sampler2D iChannel3;
uniform vec4 iMouse, gst_own_date;

#define GST_SAMPLE gst_sample
#include "sample.glsl"
#include "fragment.glsl"

vec3 iResolution = vec3(gst_size, 1.0);
float iTime = gst_facts.gst_time, iGlobalTime = iTime;
float iFrameRate = gst_rate, iTimeDelta = 1.0 / gst_rate;
int iFrame = gst_facts.gst_frame;
float iChannelTime[4] = float[4](iTime, iTime, iTime, iTime);
vec4 iDate = gst_own_date + vec4(0.0, 0.0, 0.0, iTime);
const float iSampleRate = 44100.0;

#define HW_PERFORMANCE 1
