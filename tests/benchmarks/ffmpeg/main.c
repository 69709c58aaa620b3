/* FFmpeg's round trip or, with `filters` as its first word, the filter benchmark with FFmpeg. */
#include "graph.h"

int
main (int argc, char **argv)
{
  static const GOptionEntry options[] = { G_OPTION_ENTRY_NULL };

  if (argc > 1 && g_str_equal (argv[1], "filters"))
    return bench_filters_main (argc - 1, argv + 1, bench_ffmpeg_filter);
  bench_start (argc, argv, options);
  bench_ffmpeg_roundtrip ();
  return EXIT_SUCCESS;
}
