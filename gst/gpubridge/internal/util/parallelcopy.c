#include "parallelcopy.h"

/* Copying this much takes ten times as long as starting a thread. */
#define SMALLEST_SHARE ((gsize) 4 << 20)
#define MAX_THREADS 8

typedef struct {
  guint8 *dest;
  const guint8 *source;
  gsize size;
} Share;

static gpointer
copy_share (gpointer data)
{
  const Share *share = data;

  return memcpy (share->dest, share->source, share->size);
}

void
gst_gpu_parallel_copy (gpointer dest, gconstpointer source, gsize size)
{
  const gsize wanted = CLAMP (size / SMALLEST_SHARE, 1, MAX_THREADS);
  const gsize n = wanted > 1 ? MIN (wanted, g_get_num_processors ()) : 1;
  GThread *threads[MAX_THREADS] = { NULL };
  Share shares[MAX_THREADS];

  for (gsize i = 0; i < n; i++) {
    const gsize start = size / n * i, end = i + 1 < n ? start + size / n : size;

    shares[i] = (Share) { (guint8 *) dest + start, (const guint8 *) source + start, end - start };
    if (i > 0)
      threads[i] = g_thread_try_new ("gpu-copy", copy_share, &shares[i], NULL);
  }
  for (gsize i = 0; i < n; i++) {
    if (threads[i])
      g_thread_join (threads[i]);
    else
      copy_share (&shares[i]);
  }
}
