#include "group.h"

#include "gzipheader.h"
#include "gzipsearch.h"

#include <zstd.h>
#include <zstd_errors.h>

#define MIN_DEFLATE_SIZE 2
#define MAX_DEFLATE_RATIO 1032
#define ZSTD_DESCRIPTOR_CHECKSUM 0x04
#define ZSTD_DESCRIPTOR_DICTIONARY 0x03

typedef struct {
  Group *group;
  const Input *input;
  const GroupLimits *limits;
  GzipSearch *search;
} Scan;

/* Sets @member's size and what is known of its end. */
static ParseResult
find_gzip_end (Scan *scan, const GzipHeader *header, Member *member)
{
  const gsize left = scan->input->size - member->offset;
  const gsize min_size = header->size + MIN_DEFLATE_SIZE + GZIP_TRAILER_SIZE;
  const gsize max_size =
      member->offset == 0 ? scan->limits->max_lone_size : scan->limits->max_member_size;
  GzipCandidate next;

  if (header->member_size > left)
    return PARSE_NEEDS_MORE;
  if (header->member_size > 0) {
    const guint8 *after = scan->input->data + member->offset + header->member_size;
    member->size = header->member_size;
    if (left > member->size && format_detect (after, left - member->size) != FORMAT_GZIP)
      member->end = END_DOUBTFUL;
  } else if (gzip_search_next (
                 scan->search, member->offset + min_size, member->offset + max_size, &next)) {
    member->size = next.offset - member->offset;
    member->end = next.doubtful ? END_DOUBTFUL : END_CERTAIN;
  } else if (left > max_size) {
    return PARSE_INVALID;
  } else if (!scan->input->at_end) {
    return PARSE_NEEDS_MORE;
  } else {
    member->size = left;
    member->end = END_OF_INPUT;
  }
  return member->size >= min_size ? PARSE_OK : PARSE_INVALID;
}

static ParseResult
scan_gzip (Scan *scan, const guint8 *data, gsize left, Member *member)
{
  GzipHeader header;
  ParseResult result = gzip_header_parse (data, left, &header);
  if (result == PARSE_OK)
    result = find_gzip_end (scan, &header, member);
  if (result != PARSE_OK)
    return result;

  const guint8 *trailer = data + member->size - GZIP_TRAILER_SIZE;
  member->header_size = header.size;
  member->is_bgzf = header.member_size > 0;
  member->crc = bytes_read_le (trailer, 4);
  member->inflated_size = bytes_read_le (trailer + 4, 4);
  /* The GPU is not given empty members, nor the old magic. */
  if (member->inflated_size == 0)
    member->end = END_DOUBTFUL;
  if (data[1] != 0x8b)
    return PARSE_INVALID;

  const guint64 deflated = member->size - header.size - GZIP_TRAILER_SIZE;
  const guint64 inflated = member->inflated_size;
  const gboolean plausible =
      inflated <= deflated * MAX_DEFLATE_RATIO && deflated <= inflated + inflated / 4 + KIB;
  return plausible ? PARSE_OK : PARSE_INVALID;
}

static ParseResult
scan_zstd (Scan *scan, const guint8 *data, gsize left, Format format, Member *member)
{
  /* Unknown and unreadable sizes are above any limit. A skippable frame's is 0. */
  const guint64 inflated_size = ZSTD_getFrameContentSize (data, left);
  if (inflated_size > scan->limits->max_member_size)
    return PARSE_INVALID;
  const gsize size = ZSTD_findFrameCompressedSize (data, left);
  if (ZSTD_isError (size))
    return ZSTD_getErrorCode (size) == ZSTD_error_srcSize_wrong ? PARSE_NEEDS_MORE : PARSE_INVALID;

  if (format == FORMAT_ZSTD && (data[MAGIC_SIZE] & ZSTD_DESCRIPTOR_DICTIONARY))
    return PARSE_INVALID;
  if (format == FORMAT_ZSTD && (data[MAGIC_SIZE] & ZSTD_DESCRIPTOR_CHECKSUM))
    scan->group->needs_cpu = TRUE;
  member->size = size;
  member->inflated_size = inflated_size;
  member->end = inflated_size == 0 ? END_DOUBTFUL : END_CERTAIN;
  return PARSE_OK;
}

static ParseResult
scan_member (Scan *scan, Member *member)
{
  const guint8 *data = scan->input->data + member->offset;
  const gsize left = scan->input->size - member->offset;
  if (left < MAGIC_SIZE)
    return PARSE_NEEDS_MORE;

  const Format format = format_detect (data, left);
  if (scan->group->format == FORMAT_GZIP && format == FORMAT_GZIP)
    return scan_gzip (scan, data, left, member);
  if (scan->group->format == FORMAT_ZSTD && (format == FORMAT_ZSTD || format == FORMAT_SKIPPABLE))
    return scan_zstd (scan, data, left, format, member);
  return PARSE_INVALID;
}

static void
count_member (Group *group, const Member *member)
{
  group->size += member->size;
  group->inflated_size += member->inflated_size;
  group->largest = MAX (group->largest, member->inflated_size);
}

Group *
group_scan (const Input *input, Format format, const GroupLimits *limits, Workers *workers)
{
  Group *group = g_new0 (Group, 1);
  group->format = format;
  group->offset = input->offset;
  group->block = block_ref (input->block);
  group->data = input->data;
  group->members = g_array_new (FALSE, FALSE, sizeof (Member));

  g_auto (GzipSearch) search = { .data = input->data, .size = input->size, .workers = workers };
  Scan scan = { group, input, limits, &search };

  while (group->members->len < limits->max_members && group->largest <= limits->max_member_size) {
    Member member = { .offset = group->size, .inflated_offset = group->inflated_size };
    const ParseResult result = scan_member (&scan, &member);
    group->wants_input = result == PARSE_NEEDS_MORE && !input->at_end;

    const gsize max_size = group->size == 0 ? limits->max_lone_size : limits->max_member_size;
    if (result != PARSE_OK ||
        member.inflated_size > MIN (max_size, limits->max_inflated_size - group->inflated_size))
      break;
    g_array_append_val (group->members, member);
    count_member (group, &member);
  }
  return group;
}

void
group_free (Group *group)
{
  block_unref (group->block);
  g_array_unref (group->members);
  g_free (group);
}

void
group_truncate (Group *group, guint n)
{
  g_array_set_size (group->members, n);
  group->size = group->inflated_size = group->largest = 0;
  for (guint i = 0; i < n; i++)
    count_member (group, group_get (group, i));
}
