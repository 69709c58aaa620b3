#include "reference.h"

#include <math.h>

#define KR_709 0.2126
#define KB_709 0.0722

/* SMPTE ST 2084. */
#define M1 (2610.0 / 16384)
#define M2 (2523.0 / 32)
#define C1 (107.0 / 128)
#define C2 (2413.0 / 128)
#define C3 (2392.0 / 128)

/* Y runs from 0 to 1, and U and V from -0.5 to 0.5. */
typedef struct {
  gdouble y, u, v;
} Yuv;

static BenchRgb
to_rgb (Yuv c, gdouble kr, gdouble kb)
{
  const gdouble r = c.y + 2 * (1 - kr) * c.v, b = c.y + 2 * (1 - kb) * c.u;

  return (BenchRgb) { r, (c.y - kr * r - kb * b) / (1 - kr - kb), b };
}

static Yuv
to_yuv (BenchRgb c)
{
  const gdouble y = KR_709 * c.r + (1 - KR_709 - KB_709) * c.g + KB_709 * c.b;

  return (Yuv) { y, (c.b - y) / (2 - 2 * KB_709), (c.r - y) / (2 - 2 * KR_709) };
}

static BenchRgb
clip (BenchRgb c)
{
  return (BenchRgb) { CLAMP (c.r, 0, 1), CLAMP (c.g, 0, 1), CLAMP (c.b, 0, 1) };
}

BenchRgb
bench_shade_negative (BenchRgb colour)
{
  colour = clip (colour);
  return (BenchRgb) { 1 - colour.r, 1 - colour.g, 1 - colour.b };
}

BenchRgb
bench_shade_balance (BenchRgb colour)
{
  const gdouble angle = BENCH_HUE * G_PI / 180, gain = BENCH_CONTRAST * BENCH_SATURATION;
  const Yuv c = to_yuv (colour);
  const Yuv result = { (c.y - 0.5) * BENCH_CONTRAST + 0.5 + BENCH_BRIGHTNESS,
    gain * (c.u * cos (angle) - c.v * sin (angle)),
    gain * (c.u * sin (angle) + c.v * cos (angle)) };

  return to_rgb (result, KR_709, KB_709);
}

BenchRgb
bench_lut_entry (gint index)
{
  const div_t low = div (index, BENCH_LUT_SIZE), high = div (low.quot, BENCH_LUT_SIZE);
  const gdouble last = BENCH_LUT_SIZE - 1;
  const gdouble r = low.rem / last, g = high.rem / last, b = high.quot / last;

  return (BenchRgb) { r * r * (3 - 2 * r), 0.8 * g + 0.2 * r * b, b * (0.6 + 0.4 * g) };
}

/* Tetrahedral: steps along the axes in the order of their fractions. */
BenchRgb
bench_shade_lut (BenchRgb colour)
{
  const gint steps[] = { 1, BENCH_LUT_SIZE, BENCH_LUT_SIZE * BENCH_LUT_SIZE };
  const BenchRgb inside = clip (colour);
  gdouble fractions[] = { inside.r, inside.g, inside.b };
  gint index = 0;

  for (guint axis = 0; axis < 3; axis++) {
    const gint below = MIN ((gint) (fractions[axis] * (BENCH_LUT_SIZE - 1)), BENCH_LUT_SIZE - 2);

    fractions[axis] = fractions[axis] * (BENCH_LUT_SIZE - 1) - below;
    index += below * steps[axis];
  }

  BenchRgb result = bench_lut_entry (index);
  for (guint i = 0; i < 3; i++) {
    guint axis = fractions[1] > fractions[0];

    axis = fractions[2] > fractions[axis] ? 2 : axis;

    const BenchRgb from = bench_lut_entry (index), to = bench_lut_entry (index + steps[axis]);
    result.r += fractions[axis] * (to.r - from.r);
    result.g += fractions[axis] * (to.g - from.g);
    result.b += fractions[axis] * (to.b - from.b);
    index += steps[axis];
    fractions[axis] = -1;
  }
  return result;
}

gdouble
bench_pq_to_light (gdouble signal)
{
  const gdouble p = pow (signal, 1 / M2);

  return 10000 * pow (MAX (p - C1, 0) / (C2 - C3 * p), 1 / M1);
}

static gdouble
light_to_pq (gdouble light)
{
  const gdouble y = pow (light / 10000, M1);

  return pow ((C1 + C2 * y) / (1 + C3 * y), M2);
}

/* ITU-R BT.2390, section 5.4.1. */
gdouble
bench_roll_off (gdouble signal)
{
  const gdouble peak = light_to_pq (BENCH_PEAK), top = light_to_pq (BENCH_WHITE) / peak;
  const gdouble knee = 1.5 * top - 0.5, t = (MIN (signal / peak, 1) - knee) / (1 - knee);

  if (t <= 0)
    return 1;

  const gdouble level = (2 * t * t * t - 3 * t * t + 1) * knee +
      (t * t * t - 2 * t * t + t) * (1 - knee) + (3 * t * t - 2 * t * t * t) * top;
  return bench_pq_to_light (level * peak) / bench_pq_to_light (signal);
}

BenchRgb
bench_shade_tonemap (BenchRgb colour)
{
  colour = clip (colour);

  const gdouble gain = bench_roll_off (fmax (colour.r, fmax (colour.g, colour.b))) / BENCH_WHITE;
  const gdouble r = gain * bench_pq_to_light (colour.r), g = gain * bench_pq_to_light (colour.g),
                b = gain * bench_pq_to_light (colour.b);
  /* ITU-R BT.2407. */
  const BenchRgb light = clip ((BenchRgb) { 1.660491 * r - 0.587641 * g - 0.072850 * b,
      -0.124550 * r + 1.132900 * g - 0.008349 * b, -0.018151 * r - 0.100579 * g + 1.118730 * b });

  return (BenchRgb) { pow (light.r, 1 / 2.4), pow (light.g, 1 / 2.4), pow (light.b, 1 / 2.4) };
}

BenchRgb
bench_shade_chain (BenchRgb colour)
{
  return bench_shade_balance (bench_shade_lut (bench_shade_tonemap (colour)));
}

/* Code values for each of 8 bits. */
static gdouble
get_unit (const BenchPicture *picture)
{
  return 1 << (picture->info.finfo->depth[0] - 8);
}

static gdouble
chroma_at_pixel (const BenchPicture *input, guint component, gint x, gint y)
{
  const gint own = y / 2, other = y % 2 ? own + 1 : own - 1;
  gdouble sum = 0;

  for (gint i = 0; i < 2; i++)
    sum += 3 * bench_picture_get (input, component, (x + i) / 2, own) +
        bench_picture_get (input, component, (x + i) / 2, other);
  return (sum / 8 / get_unit (input) - 128) / 224;
}

static Yuv
shade_pixel (BenchShade shade, const BenchPicture *input, gint x, gint y)
{
  const Yuv pixel = { (bench_picture_get (input, 0, x, y) / get_unit (input) - 16) / 219,
    chroma_at_pixel (input, 1, x, y), chroma_at_pixel (input, 2, x, y) };
  gdouble kr, kb;

  gst_video_color_matrix_get_Kr_Kb (input->info.colorimetry.matrix, &kr, &kb);
  return to_yuv (shade (to_rgb (pixel, kr, kb)));
}

gdouble
bench_sample_shaded (BenchShade shade, const BenchPicture *input, guint component, gint x, gint y)
{
  gdouble mean = 0;

  if (component == 0)
    return (16 + 219 * shade_pixel (shade, input, x, y).y) * get_unit (input);
  for (gint i = 0; i < 6; i++) {
    const Yuv pixel = shade_pixel (shade, input, 2 * x - 1 + i / 2, 2 * y + i % 2);

    mean += (component == 1 ? pixel.u : pixel.v) / (i / 2 == 1 ? 4 : 8);
  }
  return (128 + 224 * mean) * get_unit (input);
}

gdouble
bench_sample_copy (const BenchPicture *input, guint component, gint x, gint y)
{
  return bench_picture_get (input, component, x, y);
}

gdouble
bench_sample_invert (const BenchPicture *input, guint component, gint x, gint y)
{
  return (component ? 16 + 240 : 16 + 235) - bench_picture_get (input, component, x, y);
}

gdouble
bench_sample_flip (const BenchPicture *input, guint component, gint x, gint y)
{
  const gint mirrored = GST_VIDEO_INFO_COMP_WIDTH (&input->info, component) - 1 - x;

  /* Chroma sits on even pixels, which the mirror makes odd. */
  return (bench_picture_get (input, component, mirrored, y) +
             bench_picture_get (input, component, mirrored + (component > 0), y)) /
      2.0;
}

/* Of a sample that is (@x, @y) pixels away, and differs by the square root of @square. */
typedef gdouble (*Weight) (gdouble x, gdouble y, gdouble square);

/* The mean of the samples up to @reach pixels from (@x, @y), which may lie between samples. */
static gdouble
weigh (const BenchPicture *input, guint component, gdouble x, gdouble y, gint reach, Weight weight)
{
  const gdouble pixels = component ? 2 : 1, last = ceil (reach / pixels);
  gdouble sum = 0, total = 0;

  for (gint j = (gint) ceil (y - last); j <= y + last; j++) {
    for (gint i = (gint) ceil (x - last); i <= x + last; i++) {
      gdouble square = 0;

      for (guint c = component ? 1 : 0; c < (component ? 3 : 1); c++) {
        const gdouble difference =
            bench_picture_get (input, c, i, j) - bench_picture_get (input, c, (gint) x, (gint) y);

        square += difference * difference;
      }

      const gdouble share = weight ((i - x) * pixels, (j - y) * pixels, square);
      sum += share * bench_picture_get (input, component, i, j);
      total += share;
    }
  }
  return sum / total;
}

static gdouble
binomial (gdouble x, gdouble y, gdouble square)
{
  return (2 - fabs (x)) * (2 - fabs (y));
}

gdouble
bench_sample_sharpen (const BenchPicture *input, guint component, gint x, gint y)
{
  const gdouble own = bench_picture_get (input, component, x, y);

  return component ? own : 2 * own - weigh (input, 0, x, y, 1, binomial);
}

static gdouble
gaussian (gdouble x, gdouble y, gdouble square)
{
  return exp (-(x * x + y * y) / (2 * 2 * 2));
}

gdouble
bench_sample_blur (const BenchPicture *input, guint component, gint x, gint y)
{
  return weigh (input, component, x, y, 6, gaussian);
}

static gdouble
bilateral (gdouble x, gdouble y, gdouble square)
{
  return exp (-(x * x + y * y) / (2 * 1.5 * 1.5) - square / (2 * pow (0.05 * 219, 2)));
}

gdouble
bench_sample_denoise (const BenchPicture *input, guint component, gint x, gint y)
{
  return weigh (input, component, x, y, 3, bilateral);
}

static gdouble
three_lobes (gdouble x)
{
  return sin (G_PI * x) * sin (G_PI * x / 3) / (x * x);
}

static gdouble
lanczos_in_luma (gdouble x, gdouble y, gdouble square)
{
  return three_lobes (x / 2) * three_lobes (y / 2);
}

static gdouble
lanczos_in_chroma (gdouble x, gdouble y, gdouble square)
{
  return lanczos_in_luma (x / 2, y / 2, square);
}

/* Both halve the size. Cosited chroma then lies a quarter of the way to the next sample. */
gdouble
bench_sample_lanczos (const BenchPicture *input, guint component, gint x, gint y)
{
  return component ? weigh (input, component, 2 * x + 0.25, 2 * y + 0.5, 12, lanczos_in_chroma)
                   : weigh (input, 0, 2 * x + 0.5, 2 * y + 0.5, 6, lanczos_in_luma);
}

gdouble
bench_sample_bilinear (const BenchPicture *input, guint component, gint x, gint y)
{
  const gdouble right = component ? 0.25 : 0.5;
  gdouble sum = 0;

  for (gint row = 2 * y; row < 2 * y + 2; row++)
    sum += (1 - right) * bench_picture_get (input, component, 2 * x, row) +
        right * bench_picture_get (input, component, 2 * x + 1, row);
  return sum / 2;
}
