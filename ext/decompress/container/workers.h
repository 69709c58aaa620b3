/* Parallel for loops. Use them from one thread, and from the functions that they call. */
#pragma once

#include <glib.h>

typedef struct _Workers Workers;
typedef struct _Loop Loop;
typedef void (*WorkFunc) (gpointer data, guint index);
typedef void (*SliceFunc) (gpointer data, gsize start, gsize size);

/* The calling thread counts as one of @n_threads. 0 is one for each core. */
Workers *workers_new (guint n_threads);
void workers_free (Workers *workers);
guint workers_count (const Workers *workers);

/* Calls @func for each index below @n, and returns when all calls have. */
void workers_run (Workers *workers, guint n, WorkFunc func, gpointer data);
/* The same for the slices of @size bytes that are to be written. */
void workers_run_slices (Workers *workers, gsize size, SliceFunc func, gpointer data);

/* Calls @func once, on another thread if there is one. workers_finish() waits for that, and must
 * follow. */
Loop *workers_start (Workers *workers, WorkFunc func, gpointer data);
void workers_finish (Loop *loop);

/* memcpy() on all threads. */
void workers_copy (Workers *workers, guint8 *dest, const guint8 *src, gsize size);
