#include "filters.h"

/* clang-format off */
#define BALANCE \
  "brightness=" G_STRINGIFY (BENCH_BRIGHTNESS) ",contrast=" G_STRINGIFY (BENCH_CONTRAST) \
  ",saturation=" G_STRINGIFY (BENCH_SATURATION) ",hue=" G_STRINGIFY (BENCH_HUE)
#define TONEMAP "peak=" G_STRINGIFY (BENCH_PEAK) ",white=" G_STRINGIFY (BENCH_WHITE)
#define TABLE "bind=\"lut=file:LUT\""

const BenchJob bench_jobs[] = {
  { "copy", .sample = bench_sample_copy, .twin = "copy" },
  { "invert", "vulkancompute builtin=invert", bench_sample_invert, .twin = "invert" },
  { "flip", "vulkancompute builtin=flip", bench_sample_flip, .ffmpeg = "hflip_vulkan" },
  { "sharpen", "vulkancompute builtin=sharpen", bench_sample_sharpen, .twin = "sharpen" },
  { "blur", "vulkancompute builtin=blur params=sigma=2", bench_sample_blur,
    .ffmpeg = "gblur_vulkan", .ffmpeg_options = "sigma=2:size=13" },
  { "denoise", "vulkancompute builtin=denoise", bench_sample_denoise,
    /* FFmpeg's only denoiser in Vulkan, with the same reach and its smallest patch. */
    .ffmpeg = "nlmeans_vulkan", .ffmpeg_options = "r=7:p=3" },
  /* The frames are all alike, so they come out whole. Neither filter has a short cut for that. */
  { "deinterlace", "vulkancompute builtin=deinterlace params=rate=frame", bench_sample_copy,
    .deinterlaces = TRUE, .ffmpeg = "bwdif_vulkan", .ffmpeg_options = "mode=send_frame" },
  { "lanczos", "vulkancompute builtin=scale", bench_sample_lanczos, .halves = TRUE,
    .placebo = "preset=fast,downscaler=lanczos,disable_linear_scaling=yes" },
  { "bilinear", "vulkancompute builtin=scale params=method=bilinear", bench_sample_bilinear,
    .halves = TRUE, .tolerance = 0.6,
    .ffmpeg = "scale_vulkan", .ffmpeg_options = "w=iw/2:h=ih/2" },
  { "balance", "vulkancompute builtin=balance params=\"" BALANCE "\"",
    .shade = bench_shade_balance, .twin = "balance",
    /* The same in libplacebo's terms. */
    .placebo = "preset=fast,color_adjustment=yes,brightness=-0.03,contrast=1.1,saturation=1.2,"
               "hue=-0.1745" },
  { "lut", "vulkancompute builtin=lut " TABLE, .shade = bench_shade_lut, .twin = "lut" },
  { "tonemap", "vulkancompute builtin=tonemap params=\"" TONEMAP "\"",
    .shade = bench_shade_tonemap, .is_hdr = TRUE, .twin = "tonemap",
    .placebo = "preset=fast,tone_mapping=bt2390,gamut_mapping=clip" },
  { "separate", "vulkancompute builtin=tonemap params=\"" TONEMAP "\" ! "
                "vulkancompute builtin=lut " TABLE " ! "
                "vulkancompute builtin=balance params=\"" BALANCE "\"",
    .shade = bench_shade_chain, .is_hdr = TRUE, .tolerance = 1 },
  { "chain", "vulkancompute builtin=\"tonemap,lut,balance\" " TABLE " "
             "params=\"" TONEMAP "," BALANCE "\"",
    .shade = bench_shade_chain, .is_hdr = TRUE, .twin = "chain" },
  { "rgb", "vulkancompute planes=rgb location=\"DATA/tests/benchmarks/filters/negative.comp\"",
    .shade = bench_shade_negative, .twin = "negative" },
  { 0 },
};
/* clang-format on */
