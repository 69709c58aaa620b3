// Between signals and the light that they stand for, in cd/m2. Transfer functions and primaries have
// the numbers of ITU-T H.273.

#ifndef LIGHT_GLSL
#define LIGHT_GLSL

const uint H273_LINEAR = 8, H273_PQ = 16, H273_HLG = 18;
const uint H273_BT2020 = 9, H273_DISPLAY_P3 = 12;
const float SDR_GAMMA = 2.4;
// ITU-R BT.2408's reference white, and the peak of BT.2100's reference display.
const float REFERENCE_WHITE = 203.0, USUAL_PEAK = 1000.0;

const float PQ_M1 = 2610.0 / 16384.0, PQ_M2 = 2523.0 / 32.0;
const float PQ_C1 = 107.0 / 128.0, PQ_C2 = 2413.0 / 128.0, PQ_C3 = 2392.0 / 128.0;
const float HLG_A = 0.17883277, HLG_B = 0.28466892, HLG_C = 0.55991073;
const vec3 BT2020_LUMA = vec3(0.2627, 0.6780, 0.0593);

// Light times this has BT.709's primaries.
mat3 to_bt709(uint primaries)
{
  if (primaries == H273_BT2020)
    return mat3(1.660491, -0.587641, -0.072850, -0.124550, 1.132900, -0.008349, -0.018151, -0.100579, 1.118730);
  if (primaries == H273_DISPLAY_P3)
    return mat3(1.224940, -0.224940, 0.0, -0.042057, 1.042057, 0.0, -0.019638, -0.078636, 1.098274);
  return mat3(1.0);
}

vec3 power(vec3 base, float exponent)
{
  return pow(max(base, 1e-20), vec3(exponent));
}

// A rational fit to the root of ST 2084's curve, whose powers would take most of a tone mapper's
// time. It is within a tenth of a 12-bit code value of that curve.
vec3 pq_to_light(vec3 s)
{
  vec3 p = ((((639274.63 * s + 983030.14) * s + 1235390.8) * s + 289610.29) * s + 5034.4562) * s + 8.4624864;
  vec3 q = ((((42151.026 * s - 110475.57) * s + 27653.411) * s + 71154.344) * s + 1039.6354) * s + 1.0;
  vec3 root = s * p / q;
  return root * root;
}

vec3 light_to_pq(vec3 light)
{
  vec3 y = power(light / 10000.0, PQ_M1);
  return power((PQ_C1 + PQ_C2 * y) / (1.0 + PQ_C3 * y), PQ_M2);
}

float hlg_gamma(float peak)
{
  return 1.2 + 0.42 * log2(peak / USUAL_PEAK) / log2(10.0);
}

// On BT.2100's reference display, made as bright as @peak.
vec3 hlg_to_light(vec3 signal, float peak)
{
  vec3 scene = mix(signal * signal / 3.0, (exp((signal - HLG_C) / HLG_A) + HLG_B) / 12.0,
      greaterThan(signal, vec3(0.5)));
  return peak * scene * power(vec3(dot(scene, BT2020_LUMA)), hlg_gamma(peak) - 1.0);
}

vec3 light_to_hlg(vec3 light, float peak)
{
  vec3 shown = max(light, 0.0) / peak;
  vec3 scene = shown * power(vec3(dot(shown, BT2020_LUMA)), 1.0 / hlg_gamma(peak) - 1.0);
  return mix(sqrt(3.0 * scene), HLG_A * log(max(12.0 * scene - HLG_B, 1e-6)) + HLG_C,
      greaterThan(scene, vec3(1.0 / 12.0)));
}

bool is_hdr(uint transfer)
{
  return transfer == H273_PQ || transfer == H273_HLG;
}

// SDR's white is shown at @white.
vec3 to_light(vec3 signal, uint transfer, float peak, float white)
{
  signal = clamp(signal, 0.0, 1.0);
  return transfer == H273_PQ    ? pq_to_light(signal)
      : transfer == H273_HLG    ? hlg_to_light(signal, peak)
      : transfer == H273_LINEAR ? white * signal
                                : white * power(signal, SDR_GAMMA);
}

vec3 to_signal(vec3 light, uint transfer, float white)
{
  return transfer == H273_PQ    ? light_to_pq(light)
      : transfer == H273_HLG    ? light_to_hlg(light, USUAL_PEAK)
      : transfer == H273_LINEAR ? clamp(light / white, 0.0, 1.0)
                                : pow(clamp(light / white, 0.0, 1.0), vec3(1.0 / SDR_GAMMA));
}

// ITU-R BT.2390's curve: it leaves light below a knee alone, and bends the rest so that @peak lands
// on @white. Returns one factor for all three channels, which keeps the hue. @light is that of @signal.
float roll_off_gain(vec3 light, vec3 signal, uint transfer, float peak, float white)
{
  float brightest = max(max(light.r, light.g), max(light.b, 1e-6));
  float in_pq = transfer == H273_PQ ? max(max(signal.r, signal.g), signal.b) : light_to_pq(vec3(brightest)).x;
  vec3 ends = light_to_pq(vec3(white, peak, 0.0));
  float top = ends.x, knee = 1.5 * top - 0.5 * ends.y, span = ends.y - knee;

  // Its Hermite spline comes to this cubic.
  float left = clamp(ends.y / span - in_pq * (1.0 / span), 0.0, 1.0);
  float bent = pq_to_light(vec3(clamp(top - (top - knee) * left * left * left, 0.0, 1.0))).x;
  return (top >= ends.y || in_pq <= knee ? min(brightest, white) : bent) / brightest;
}

#endif
