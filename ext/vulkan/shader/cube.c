#include "cube.h"

#include <gst/gpubridge/internal/util/error.h>
#include <math.h>

#define SPACE " \t"

typedef gfloat Row[3];

typedef struct {
  /* Of the 1D and of the 3D table. */
  Row sizes;
  struct {
    Row minimum, maximum;
  } domains[2];
} Header;

typedef struct {
  Header header;
  /* Whether the file's input, and its output, have black at 64 and white at 940 of 1023. */
  gboolean takes_video_range, gives_video_range;
  /* Of Row, with room for the header. */
  GArray *rows;
} Cube;

G_STATIC_ASSERT (sizeof (Header) == CUBE_HEADER_ROWS * sizeof (Row));

static guint
n_expected (const Cube *cube)
{
  const guint edge = (guint) cube->header.sizes[1];
  return (guint) cube->header.sizes[0] + edge * edge * edge;
}

static gboolean
parse_numbers (const gchar *text, gfloat *numbers, guint count, GError **error)
{
  const gchar *at = text;

  for (guint i = 0; i < count; i++) {
    gchar *end;
    numbers[i] = (gfloat) g_ascii_strtod (at, &end);
    if (end == at || !strchr (SPACE, *end) || !isfinite (numbers[i]))
      break;
    at = end + strspn (end, SPACE);
    if (i == count - 1 && !*at)
      return TRUE;
  }
  return gst_gpu_invalid (error, "expected %u number%s but found '%.60s'%s", count,
      count == 1 ? "" : "s", text,
      strpbrk (text, ",;") ? "; use decimal points, and spaces between numbers" : "");
}

static gboolean
parse_size (Cube *cube, guint table, const gchar *text, GError **error)
{
  const gfloat largest = table == 0 ? 65536 : 256;
  gfloat size;

  if (!parse_numbers (text, &size, 1, error))
    return FALSE;
  if (size < 2 || size > largest || size != floorf (size))
    return gst_gpu_invalid (error, "the size must be from 2 to %.0f, not %s", largest, text);
  if (cube->header.sizes[table] != 0 || cube->rows->len > CUBE_HEADER_ROWS)
    return gst_gpu_invalid (error, "a size must be given once, before the table");
  cube->header.sizes[table] = size;
  return TRUE;
}

static gboolean
parse_range (Cube *cube, guint table, const gchar *text, GError **error)
{
  gfloat range[2];

  if (!parse_numbers (text, range, 2, error))
    return FALSE;
  for (guint i = 0; i < 3; i++) {
    cube->header.domains[table].minimum[i] = range[0];
    cube->header.domains[table].maximum[i] = range[1];
  }
  return TRUE;
}

static gboolean
is_keyword (const gchar *line, const gchar *keyword, const gchar **rest)
{
  const gsize length = strlen (keyword);

  if (g_ascii_strncasecmp (line, keyword, length) != 0 || !strchr (SPACE "\"", line[length]))
    return FALSE;
  *rest = line + length + strspn (line + length, SPACE);
  return TRUE;
}

static gboolean
parse_keyword (Cube *cube, const gchar *line, GError **error)
{
  Header *header = &cube->header;
  const gchar *rest;

  if (is_keyword (line, "TITLE", &rest))
    return TRUE;
  if (is_keyword (line, "LUT_IN_VIDEO_RANGE", &rest))
    return cube->takes_video_range = TRUE;
  if (is_keyword (line, "LUT_OUT_VIDEO_RANGE", &rest))
    return cube->gives_video_range = TRUE;
  if (is_keyword (line, "LUT_1D_SIZE", &rest))
    return parse_size (cube, 0, rest, error);
  if (is_keyword (line, "LUT_3D_SIZE", &rest))
    return parse_size (cube, 1, rest, error);
  if (is_keyword (line, "LUT_1D_INPUT_RANGE", &rest))
    return parse_range (cube, 0, rest, error);
  if (is_keyword (line, "LUT_3D_INPUT_RANGE", &rest))
    return parse_range (cube, 1, rest, error);
  if (is_keyword (line, "DOMAIN_MIN", &rest)) {
    return parse_numbers (rest, header->domains[0].minimum, 3, error) &&
        parse_numbers (rest, header->domains[1].minimum, 3, error);
  }
  if (is_keyword (line, "DOMAIN_MAX", &rest)) {
    return parse_numbers (rest, header->domains[0].maximum, 3, error) &&
        parse_numbers (rest, header->domains[1].maximum, 3, error);
  }
  return gst_gpu_invalid (
      error, "'%.60s' is not a line of a .cube file; a comment starts with #", line);
}

static gboolean
parse_line (Cube *cube, const gchar *line, GError **error)
{
  Row row;

  if (g_ascii_isalpha (*line))
    return parse_keyword (cube, line, error);
  if (!parse_numbers (line, row, 3, error))
    return FALSE;
  if (n_expected (cube) == 0)
    return gst_gpu_invalid (error, "the table starts before LUT_3D_SIZE or LUT_1D_SIZE");
  if (cube->rows->len - CUBE_HEADER_ROWS == n_expected (cube))
    return gst_gpu_invalid (
        error, "the size calls for %u rows, but more follow", n_expected (cube));
  g_array_append_vals (cube->rows, row, 1);
  return TRUE;
}

static gboolean
check_complete (const Cube *cube, GError **error)
{
  const guint n_rows = cube->rows->len - CUBE_HEADER_ROWS;

  if (n_expected (cube) == 0)
    return gst_gpu_invalid (error, "there is no LUT_3D_SIZE or LUT_1D_SIZE; is this a .cube file?");
  if (n_rows < n_expected (cube))
    return gst_gpu_invalid (error, "the file ends after %u of %u rows", n_rows, n_expected (cube));
  return TRUE;
}

static gboolean
has_valid_domains (const Header *header)
{
  for (guint i = 0; i < 6; i++) {
    if (header->domains[i / 3].minimum[i % 3] >= header->domains[i / 3].maximum[i % 3])
      return FALSE;
  }
  return TRUE;
}

static void
expand_video_range (gfloat *row)
{
  for (guint i = 0; i < 3; i++)
    row[i] = (row[i] * 1023 - 64) / 876;
}

/* Shaders then see a table whose black is 0 and whose white is 1 on both sides. */
static void
apply_video_range (Cube *cube)
{
  Header *header = &cube->header;
  const guint first_table = header->sizes[0] > 0 ? 0 : 1;
  const guint last_table_row =
      CUBE_HEADER_ROWS + (header->sizes[1] > 0 ? (guint) header->sizes[0] : 0);

  if (cube->takes_video_range) {
    expand_video_range (header->domains[first_table].minimum);
    expand_video_range (header->domains[first_table].maximum);
  }
  for (guint i = last_table_row; cube->gives_video_range && i < cube->rows->len; i++)
    expand_video_range (g_array_index (cube->rows, Row, i));
}

GBytes *
cube_parse (gchar *text, const gchar *label, GError **error)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, TRUE, sizeof (Row));
  Cube cube = {
    .header.domains = { { .maximum = { 1, 1, 1 } }, { .maximum = { 1, 1, 1 } } },
    .rows = g_array_set_size (rows, CUBE_HEADER_ROWS),
  };
  guint number = 0, last = 1, domain_line = 0;
  gboolean ok = TRUE;

  for (gchar *line; ok && (line = strsep (&text, "\n"));) {
    number++;
    *strchrnul (line, '#') = '\0';
    if (!*g_strstrip (line))
      continue;
    last = number;
    ok = parse_line (&cube, line, error);
    /* A minimum may pass the default maximum until its own arrives. */
    domain_line = has_valid_domains (&cube.header) ? 0 : domain_line ? domain_line : number;
  }
  if (ok && domain_line) {
    last = domain_line;
    ok = gst_gpu_invalid (error, "the domain's minimum must be below its maximum");
  }
  if (!ok || !check_complete (&cube, error)) {
    g_prefix_error (error, "%s:%u: ", label, last);
    return NULL;
  }

  const gsize size = rows->len * sizeof (Row);
  apply_video_range (&cube);
  memcpy (rows->data, &cube.header, sizeof cube.header);
  return g_bytes_new_take (g_array_steal (rows, NULL), size);
}
