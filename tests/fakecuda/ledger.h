/* Counters, injected faults and reports of misuse, shared by the driver and the layer. */
#pragma once

#include "fakecuda.h"

/* Gives @name, a literal, and has the linker list it, so that fake_cuda_count() can tell a counter
 * that is still 0 from a name that nothing counts. */
#define FAKE_COUNTER(name) \
  ({ \
    static const gchar *entry __attribute__ ((section ("fake_counters"), used)) = name; \
    entry; \
  })

#define fake_add(name, amount) fake_ledger_add (FAKE_COUNTER (name), amount)
void fake_ledger_add (const gchar *name, gint64 amount);

/* Counts a call of @function. FALSE if it is to fail. */
#define fake_call(function) fake_ledger_call (FAKE_COUNTER (function))
gboolean fake_ledger_call (const gchar *function);

/* Whether fake_cuda_limit_memory() allows @bytes more. */
gboolean fake_has_room (gint64 bytes);
gboolean fake_is_lost (FakeLoss loss);

void fake_misuse (const gchar *function, const gchar *what);
