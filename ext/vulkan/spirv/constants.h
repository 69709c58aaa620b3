/* Specialisation constants, and the sizes that depend on them. */
#pragma once

#include "module.h"
#include "scalar.h"

/* The kind is 'V' unless @type is a scalar. */
Scalar constants_scalar_type (const Module *module, guint32 type);
Number constants_get (const Module *module, guint32 id);
/* Changes the default of each specialisation constant with @spec_id. */
void constants_set (Module *module, guint32 spec_id, Number value);
/* The constants that hold the workgroup size, or 0 where it is given as a number. */
void constants_find_workgroup (const Module *module, guint32 ids[3]);
/* Finds the workgroup size and the bytes of workgroup memory. Fails if a constant gives a workgroup
 * or an array a size below 1. */
gboolean constants_measure (const Module *module, const gchar *entry_point, guint workgroup_size[3],
    guint64 *shared_size, GError **error);
