#include "ledger.h"

#include <signal.h>
#include <stdio.h>

static GMutex lock;
static GHashTable *counters;
static gchar doomed_function[64];
static guint calls_until_fault;
static gint current_loss;
static _Atomic gint64 memory_limit = G_MAXINT64;
static _Thread_local gboolean is_spared;

/* cuda.h renames cuMemAlloc to cuMemAlloc_v2. */
static gsize
plain_length (const gchar *name)
{
  return strcspn (name, "_");
}

static guint
hash_name (gconstpointer key)
{
  const gchar *name = key;
  guint hash = 0;
  for (gsize i = plain_length (name); i > 0; i--)
    hash = hash * 31 + name[i - 1];
  return hash;
}

static gboolean
same_name (gconstpointer a, gconstpointer b)
{
  return plain_length (a) == plain_length (b) && memcmp (a, b, plain_length (a)) == 0;
}

void
fake_ledger_add (const gchar *name, gint64 amount)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (!counters)
    counters = g_hash_table_new (hash_name, same_name);
  gint64 *counter = g_hash_table_lookup (counters, name);
  if (!counter) {
    counter = g_new0 (gint64, 1);
    g_hash_table_insert (counters, (gpointer) name, counter);
  }
  *counter += amount;
}

static gboolean
is_counted (const gchar *name)
{
  extern const gchar *__start_fake_counters[], *__stop_fake_counters[];

  for (const gchar **entry = __start_fake_counters; entry < __stop_fake_counters; entry++) {
    if (same_name (*entry, name))
      return TRUE;
  }
  return FALSE;
}

gint64
fake_cuda_count (const gchar *name)
{
  if (!is_counted (name))
    g_error ("the test driver does not count %s", name);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const gint64 *counter = counters ? g_hash_table_lookup (counters, name) : NULL;
  return counter ? *counter : 0;
}

gboolean
fake_ledger_call (const gchar *function)
{
  if (is_spared)
    return TRUE;
  fake_ledger_add (function, 1);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (calls_until_fault == 0 || !same_name (function, doomed_function))
    return TRUE;
  calls_until_fault--;
  return calls_until_fault > 0;
}

gboolean
fake_cuda_fail (const gchar *function, guint nth)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const gboolean happened = *doomed_function && calls_until_fault == 0;
  g_strlcpy (doomed_function, function ? function : "", sizeof doomed_function);
  calls_until_fault = function ? nth : 0;
  return happened;
}

void
fake_cuda_spare (gboolean spared)
{
  is_spared = spared;
}

void
fake_cuda_limit_memory (gint64 bytes)
{
  memory_limit = bytes;
}

gboolean
fake_has_room (gint64 bytes)
{
  const gboolean fits = bytes <= memory_limit - fake_cuda_count ("live-vulkan-bytes");

  fake_add ("refused-vulkan-memory", !fits);
  return fits;
}

void
fake_cuda_lose (FakeLoss loss)
{
  g_atomic_int_set (&current_loss, loss);
}

gboolean
fake_is_lost (FakeLoss loss)
{
  return g_atomic_int_get (&current_loss) == (gint) loss;
}

void
fake_misuse (const gchar *function, const gchar *what)
{
  printf ("Validation Error: [ CUDA-%s ] %s\n\n", function, what);
  fflush (stdout);
  if (strstr (g_getenv ("VK_KHRONOS_VALIDATION_DEBUG_ACTION") ?: "", "BREAK"))
    raise (SIGTRAP);
}
