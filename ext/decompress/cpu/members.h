/* Inflates and checks a group's members on all cores, with libdeflate and libzstd. Both calls
 * return how many members, from the first on, pass. */
#pragma once

#include "ext/decompress/container/group.h"

guint members_inflate (const Group *group, Workers *workers, guint8 *dest);
/* Settles all doubts about where members end, as must be done before a backend sees them. */
guint members_confirm (const Group *group, Workers *workers);
