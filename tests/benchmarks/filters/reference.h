/* What each filter should give, in double precision and from its definition. */
#pragma once

#include "picture.h"

/* The settings of the jobs, which the twins share. */
#define BENCH_BRIGHTNESS 0.02
#define BENCH_CONTRAST 1.1
#define BENCH_SATURATION 1.2
#define BENCH_HUE 10
#define BENCH_PEAK 1000
#define BENCH_WHITE 203
#define BENCH_LUT_SIZE 33

typedef struct {
  gdouble r, g, b;
} BenchRgb;

typedef BenchRgb (*BenchShade) (BenchRgb colour);
BenchRgb bench_shade_negative (BenchRgb colour);
BenchRgb bench_shade_balance (BenchRgb colour);
BenchRgb bench_shade_lut (BenchRgb colour);
BenchRgb bench_shade_tonemap (BenchRgb colour);
BenchRgb bench_shade_chain (BenchRgb colour);

/* The entry of the colour table at @index, in which red changes fastest. */
BenchRgb bench_lut_entry (gint index);
/* In cd/m2. */
gdouble bench_pq_to_light (gdouble signal);
/* The factor for a colour whose brightest channel has the PQ @signal. */
gdouble bench_roll_off (gdouble signal);

/* These give the unrounded code value of an output's sample that is not near an edge. */
typedef gdouble (*BenchSample) (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_copy (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_invert (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_flip (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_sharpen (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_blur (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_denoise (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_lanczos (const BenchPicture *input, guint component, gint x, gint y);
gdouble bench_sample_bilinear (const BenchPicture *input, guint component, gint x, gint y);
/* The same for a filter of RGB pixels whose output is BT.709. */
gdouble bench_sample_shaded (
    BenchShade shade, const BenchPicture *input, guint component, gint x, gint y);
