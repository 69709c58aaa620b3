/* Deflate data that no encoder would write: random codes of every shape, random tokens, and now and
 * then a breach of one of the format's rules. */
#pragma once

#include <glib.h>

/* Appends one stream to @file. Returns its inflated size to a decoder that forgives everything. */
gsize random_deflate_append (GByteArray *file, GRand *random);
