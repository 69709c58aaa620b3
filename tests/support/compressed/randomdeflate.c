#include "randomdeflate.h"

#define END_SYMBOL 256
/* The last two of each are not allowed. */
#define N_LITERALS 288
#define N_DISTANCES 32
#define N_PRECODES 19

typedef struct {
  GByteArray *file;
  GRand *random;
  guint n_bits;
  gsize size;
} Writer;

typedef struct {
  guint lengths[N_LITERALS];
  guint codes[N_LITERALS];
  /* Those that have a code. */
  guint symbols[N_LITERALS];
  guint n_symbols;
} Code;

static guint
pick (const Writer *writer, guint low, guint high)
{
  return g_rand_int_range (writer->random, (gint) low, (gint) high + 1);
}

/* Small numbers are as likely as large ones. */
static guint
pick_size (const Writer *writer, guint most_bits)
{
  return pick (writer, 0, (1U << pick (writer, 0, most_bits)) - 1);
}

static gboolean
misbehaves (const Writer *writer)
{
  return pick (writer, 0, 29) == 0;
}

static void
put (Writer *writer, guint value, guint n_bits)
{
  for (guint i = 0; i < n_bits; i++, writer->n_bits++) {
    if (writer->n_bits % 8 == 0)
      g_byte_array_append (writer->file, &(guint8) { 0 }, 1);
    writer->file->data[writer->file->len - 1] |= (value >> i & 1) << writer->n_bits % 8;
  }
}

static void
put_symbol (Writer *writer, const Code *code, guint symbol)
{
  for (guint i = code->lengths[symbol]; i > 0; i--)
    put (writer, code->codes[symbol] >> (i - 1), 1);
}

static void
assign_codes (Code *code)
{
  for (guint length = 1, next = 0; length <= 15; length++, next *= 2) {
    for (guint symbol = 0; symbol < N_LITERALS; symbol++) {
      if (code->lengths[symbol] == length) {
        code->codes[symbol] = next++;
        code->symbols[code->n_symbols++] = symbol;
      }
    }
  }
}

/* Grows a tree by splitting leaves, until @n of the first @range symbols are on it. */
static Code
make_code (Writer *writer, guint n, guint range, guint first_symbol, guint max_length)
{
  guint depths[N_LITERALS + 1] = { 1, 1 };
  const gboolean is_deep = pick (writer, 0, 2) == 0;
  Code code = { 0 };

  for (guint n_leaves = 2; n_leaves < n; n_leaves++) {
    guint leaf = is_deep ? n_leaves - 1 : pick (writer, 0, n_leaves - 1);
    while (depths[leaf] == max_length)
      leaf = pick (writer, 0, n_leaves - 1);
    depths[n_leaves] = ++depths[leaf];
  }
  if (n > 0 && misbehaves (writer) && depths[n - 1] < max_length)
    depths[n - 1]++;
  else if (n > 1 && n < range && misbehaves (writer))
    depths[n++] = max_length;

  for (guint i = 0, symbol = first_symbol; i < n; i++) {
    while (code.lengths[symbol] > 0)
      symbol = pick (writer, 0, range - 1);
    code.lengths[symbol] = depths[i];
  }
  assign_codes (&code);
  return code;
}

static void
put_lengths (Writer *writer, const Code *precode, const guint *lengths, guint total)
{
  gboolean overruns = misbehaves (writer), repeats_nothing = misbehaves (writer);

  for (guint i = 0, count; i < total; i += count) {
    guint run = 1;
    while (i + run < total && lengths[i + run] == lengths[i])
      run++;
    run += i + run == total && overruns ? 3 : 0;

    const gboolean repeats = i > 0 ? lengths[i - 1] == lengths[i] : repeats_nothing && !lengths[0];
    if (run >= 3 && repeats && (lengths[i] > 0 || i == 0 || pick (writer, 0, 3) == 0)) {
      count = pick (writer, 3, MIN (run, 6));
      put_symbol (writer, precode, 16);
      put (writer, count - 3, 2);
    } else if (run >= 3 && lengths[i] == 0) {
      count = pick (writer, 3, MIN (run, 138));
      put_symbol (writer, precode, count > 10 ? 18 : 17);
      put (writer, count - (count > 10 ? 11 : 3), count > 10 ? 7 : 3);
    } else {
      count = 1;
      put_symbol (writer, precode, lengths[i]);
    }
  }
}

static void
put_dynamic_header (Writer *writer, Code *literals, Code *distances)
{
  static const guint order[] = { 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15 };
  const guint n_literals = misbehaves (writer) ? pick (writer, 287, 288) : pick (writer, 257, 286);
  const guint n_distances = misbehaves (writer) ? pick (writer, 31, 32) : pick (writer, 1, 30);
  const guint literal_range = MIN (n_literals, 286), distance_range = MIN (n_distances, 30);
  const guint n_used = pick_size (writer, 9) % literal_range + 1;
  const Code precode = make_code (writer, N_PRECODES, N_PRECODES, 0, 7);
  guint lengths[N_LITERALS + N_DISTANCES];

  *literals = make_code (writer, n_used, literal_range, END_SYMBOL, 15);
  *distances = make_code (writer, pick (writer, 0, distance_range), distance_range, 0, 15);
  put (writer, (n_literals - 257) | (n_distances - 1) << 5 | (N_PRECODES - 4) << 10, 14);
  for (guint i = 0; i < N_PRECODES; i++)
    put (writer, precode.lengths[order[i]], 3);
  for (guint i = 0; i < n_literals + n_distances; i++)
    lengths[i] = i < n_literals ? literals->lengths[i] : distances->lengths[i - n_literals];
  put_lengths (writer, &precode, lengths, n_literals + n_distances);
}

static void
make_fixed_codes (Code *literals, Code *distances)
{
  for (guint i = 0; i < N_LITERALS; i++) {
    literals->lengths[i] = i < 144 || i >= 280 ? 8 : i < 256 ? 9 : 7;
    distances->lengths[i] = i < N_DISTANCES ? 5 : 0;
  }
  assign_codes (literals);
  assign_codes (distances);
}

/* Each group of @n_alike symbols has one more extra bit than the last, from the third group on. */
static guint
find_base (guint index, guint n_alike, guint *n_extra)
{
  guint base = 0;
  for (guint i = 0; i <= index; i++) {
    *n_extra = MAX (i / n_alike, 1) - 1;
    base += i < index ? 1U << *n_extra : 0;
  }
  return base;
}

static void
put_match (Writer *writer, const Code *literals, const Code *distances, guint symbol, guint breach)
{
  const guint distance_symbol = distances->symbols[pick (writer, 0, distances->n_symbols - 1)];
  guint length_bits = 0, distance_bits = 0;
  const guint length = symbol >= 285 ? 258 : 3 + find_base (symbol - 257, 4, &length_bits);
  const guint base = 1 + find_base (distance_symbol, 2, &distance_bits);
  const gsize farthest = writer->size + (breach == 0);

  if (base > farthest || (symbol >= 286 && breach != 1) || (distance_symbol >= 30 && breach != 2))
    return;
  const guint more = pick (writer, 0, (1U << length_bits) - 1);
  const guint further = pick (writer, 0, (1U << distance_bits) - 1);
  put_symbol (writer, literals, symbol);
  put (writer, more, length_bits);
  put_symbol (writer, distances, distance_symbol);
  put (writer, MIN (further, farthest - base), distance_bits);
  writer->size += length + more;
}

static void
put_coded_block (Writer *writer, gboolean is_fixed)
{
  const guint breach = pick (writer, 0, 14);
  Code literals = { 0 }, distances = { 0 };

  if (is_fixed)
    make_fixed_codes (&literals, &distances);
  else
    put_dynamic_header (writer, &literals, &distances);
  for (guint n = pick_size (writer, 13); n > 0; n--) {
    const guint symbol = literals.symbols[pick (writer, 0, literals.n_symbols - 1)];
    if (symbol < END_SYMBOL) {
      put_symbol (writer, &literals, symbol);
      writer->size++;
    } else if (symbol > END_SYMBOL && distances.n_symbols > 0 && writer->size < 100000) {
      put_match (writer, &literals, &distances, symbol, breach);
    }
  }
  put_symbol (writer, &literals, END_SYMBOL);
}

static void
put_stored_block (Writer *writer)
{
  const guint size = pick_size (writer, 12);

  put (writer, pick (writer, 0, 255), (8 - writer->n_bits % 8) % 8);
  put (writer, size | (~size ^ misbehaves (writer)) << 16, 32);
  for (guint i = 0; i < size; i++)
    put (writer, pick (writer, 0, 255), 8);
  writer->size += size;
}

gsize
random_deflate_append (GByteArray *file, GRand *random)
{
  Writer writer = { file, .random = random };

  for (guint n = pick (&writer, 1, 4); n > 0; n--) {
    const guint type = misbehaves (&writer) ? 3 : MIN (pick (&writer, 0, 4), 2);
    put (&writer, (n == 1 && !misbehaves (&writer)) | type << 1, 3);
    if (type == 0)
      put_stored_block (&writer);
    else
      put_coded_block (&writer, type == 1);
  }
  put (&writer, pick (&writer, 0, 255), (8 - writer.n_bits % 8) % 8);
  return writer.size;
}
