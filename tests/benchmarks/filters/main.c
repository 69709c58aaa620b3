#include "filters.h"

int
main (int argc, char **argv)
{
  return bench_filters_main (argc, argv, NULL);
}
