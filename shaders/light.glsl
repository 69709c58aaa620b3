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

vec3 pq_to_light(vec3 signal)
{
  vec3 p = power(signal, 1.0 / PQ_M2);
  return 10000.0 * power((p - PQ_C1) / (PQ_C2 - PQ_C3 * p), 1.0 / PQ_M1);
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
                                : power(min(light / white, 1.0), 1.0 / SDR_GAMMA);
}

// ITU-R BT.2390's curve: it leaves light below a knee alone, and bends the rest so that @peak lands
// on @white. One factor for all three channels keeps the hue.
vec3 roll_off(vec3 light, float peak, float white)
{
  float brightest = max(max(light.r, light.g), max(light.b, 1e-6));
  vec3 signals = light_to_pq(vec3(min(brightest, peak), white, peak));
  float level = signals.x / signals.z, top = signals.y / signals.z, knee = 1.5 * top - 0.5;
  if (top >= 1.0 || level <= knee)
    return light * min(1.0, white / brightest);

  float t = (level - knee) / (1.0 - knee);
  level = mix(knee, top, t * t * (3.0 - 2.0 * t)) + t * (1.0 - t) * (1.0 - t) * (1.0 - knee);
  return light * (pq_to_light(vec3(level * signals.z)).x / brightest);
}

#endif
