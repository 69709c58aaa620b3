// Runs an OpenGL fragment shader as a compute shader. Each dialect includes this before the user's
// code, and defines gst_draw() after it. Before the include it may define:
//   GST_TOP_DOWN    row 0 is the top one, where it is otherwise the bottom one
//   GST_TRANSITION  there is a `progress`
//   GST_TARGET      the image to draw to, in place of the output
//   GST_SAMPLE      a function that reads a texture, in place of textureLod()

#extension GL_KHR_shader_subgroup_quad : enable

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 100) uniform writeonly image2D gst_output;
// The block has a name, so that the user's code may use those of its members. gst_width tells the
// element that the shader draws at any size.
layout(push_constant) uniform GstFacts {
  float gst_time, gst_frame_rate;
  int gst_frame, gst_width;
#ifdef GST_TRANSITION
  float progress, start, duration;
#endif
}
gst_facts;

#ifndef GST_TARGET
#define GST_TARGET gst_output
#endif
#ifndef GST_SAMPLE
#define GST_SAMPLE(image, at) textureLod(image, at, 0.0)
#endif

// Four neighbouring invocations make a square of pixels, as derivatives need.
ivec2 gst_pixel = ivec2(gl_WorkGroupID.xy * gl_WorkGroupSize.xy +
    uvec2(gl_LocalInvocationIndex / 4 % 8, gl_LocalInvocationIndex / 32) * 2 +
    uvec2(gl_LocalInvocationIndex & 1, gl_LocalInvocationIndex >> 1 & 1));
vec2 gst_size = vec2(imageSize(GST_TARGET));
vec4 gst_frag_coord = vec4(vec2(gst_pixel) + 0.5, 0.5, 1.0);
vec2 gst_place = gst_frag_coord.xy / gst_size;
vec4 gst_frag_data[1];
bool gst_discarded = false;
// A stream that has no rate counts as one of 30 frames a second.
float gst_rate = gst_facts.gst_frame_rate > 0.0 ? gst_facts.gst_frame_rate : 30.0;

#ifdef GST_TRANSITION
float gst_progress = gst_facts.progress > -1.0 ? gst_facts.progress
    : gst_facts.duration > 0.0
    ? clamp((gst_facts.gst_time - gst_facts.start) / gst_facts.duration, 0.0, 1.0)
    : step(gst_facts.start, gst_facts.gst_time);
#define progress gst_progress
#endif

// Every image is stored with its top row first.
#ifdef GST_TOP_DOWN
#define GST_UPRIGHT(at, last) (at)
#else
#define GST_UPRIGHT(at, last) ((at) * ivec2(1, -1) + ivec2(0, last))
#endif

vec4 gst_texture(sampler2D image, vec2 at)
{
  return GST_SAMPLE(image, GST_UPRIGHT(at, 1));
}

vec4 gst_texelFetch(sampler2D image, ivec2 at, int level)
{
  ivec2 size = textureSize(image, 0);
  return any(greaterThanEqual(uvec2(at), uvec2(size)))
      ? vec4(0.0)
      : texelFetch(image, GST_UPRIGHT(at, size.y - 1), 0);
}

// Textures have one level, so a bias, a level and gradients change nothing.
vec4 gst_texture(sampler2D image, vec2 at, float level)
{
  return gst_texture(image, at);
}

vec4 gst_textureGrad(sampler2D image, vec2 at, vec2 along_x, vec2 along_y)
{
  return gst_texture(image, at);
}

vec4 gst_textureProj(sampler2D image, vec3 at)
{
  return gst_texture(image, at.xy / at.z);
}

vec4 gst_textureProj(sampler2D image, vec4 at)
{
  return gst_texture(image, at.xy / at.w);
}

vec4 gst_textureOffset(sampler2D image, vec2 at, ivec2 offset)
{
  return gst_texture(image, at + vec2(offset) / textureSize(image, 0));
}

// A shader that calls none of these needs no subgroup feature.
#define GST_DERIVATIVES(T) \
  T gst_dFdx(T value) \
  { \
    return (subgroupQuadSwapHorizontal(value) - value) * ((gst_pixel.x & 1) == 0 ? 1.0 : -1.0); \
  } \
  T gst_dFdy(T value) \
  { \
    return (subgroupQuadSwapVertical(value) - value) * ((gst_pixel.y & 1) == 0 ? 1.0 : -1.0); \
  } \
  T gst_fwidth(T value) \
  { \
    return abs(gst_dFdx(value)) + abs(gst_dFdy(value)); \
  }
GST_DERIVATIVES(float)
GST_DERIVATIVES(vec2)
GST_DERIVATIVES(vec3)
GST_DERIVATIVES(vec4)

void gst_draw();

// Invocations beyond the edge draw too, since their neighbours' derivatives need them.
void gst_render()
{
  ivec2 size = imageSize(GST_TARGET);

  gst_draw();
  if (all(lessThan(gst_pixel, size)))
    imageStore(GST_TARGET, GST_UPRIGHT(gst_pixel, size.y - 1),
        gst_discarded ? vec4(0.0) : gst_frag_data[0]);
}

#define gl_FragCoord gst_frag_coord
#define gl_FragData gst_frag_data
#define gl_FragColor gst_frag_data[0]
#define discard gst_discarded = true
#define dFdx gst_dFdx
#define dFdy gst_dFdy
#define fwidth gst_fwidth
#define texture gst_texture
#define textureLod gst_texture
#define textureGrad gst_textureGrad
#define textureProj gst_textureProj
#define textureOffset gst_textureOffset
#define textureLodOffset(image, at, level, offset) gst_textureOffset(image, at, offset)
#define texelFetch gst_texelFetch
#define texelFetchOffset(image, at, level, offset) gst_texelFetch(image, (at) + (offset), level)
#define texture2DProj gst_textureProj

// Old code may call a variable `texture`, so these have a function of their own.
vec4 gst_texture2D(sampler2D image, vec2 at)
{
  return gst_texture(image, at);
}

vec4 gst_texture2D(sampler2D image, vec2 at, float level)
{
  return gst_texture(image, at);
}

#define texture2D gst_texture2D
#define texture2DLod gst_texture2D
#define texture2DLodEXT gst_texture2D

// Desktop OpenGL ignores precision, and such shaders have come to rely on that.
#define lowp highp
#define mediump highp

// These were not yet keywords in the versions of GLSL that the dialects use.
#define active gst_own_active
#define buffer gst_own_buffer
#define coherent gst_own_coherent
#define common gst_own_common
#define filter gst_own_filter
#define partition gst_own_partition
#define patch gst_own_patch
#define precise gst_own_precise
#define resource gst_own_resource
#define sample gst_own_sample
#define sampler gst_own_sampler
#define shared gst_own_shared
#define smooth gst_own_smooth

#undef main
#define main gst_main
