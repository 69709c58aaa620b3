/* A parallel for loop. Use it from one thread at a time. */
#pragma once

#include <glib.h>

typedef struct _Workers Workers;
typedef void (*WorkFunc) (gpointer data, guint index);

/* The calling thread counts as one of @n_threads. 0 is one for each core. */
Workers *workers_new (guint n_threads);
void workers_free (Workers *workers);
guint workers_count (const Workers *workers);

/* Calls @func for each index below @n, and returns when all calls have. */
void workers_run (Workers *workers, guint n, WorkFunc func, gpointer data);

/* memcpy() on all threads. */
void workers_copy (Workers *workers, guint8 *dest, const guint8 *src, gsize size);
