/* What the host and the inflate shaders agree on. Both C and GLSL include this file. */
#ifndef INFLATE_LAYOUT_H
#define INFLATE_LAYOUT_H

#ifdef VULKAN
#define guint32 uint
#define STRUCT(name) struct name
#else
#include <glib.h>
#define STRUCT(name) \
  typedef struct name name; \
  struct name
#endif

/* The size of every workgroup: the most that all devices allow. */
#define N_LANES 128U
/* How far back a match may reach, and so how many cells precede those of the output. */
#define N_HISTORY_CELLS 32768U
/* The search looks for one block in each slot of the input. */
#define SLOT_BITS (16384U * 8U)
#define NO_BLOCK 0xffffffffU

/* A token is a literal or a match. Its high half is the place of its first byte in the chunk,
 * modulo 65,536, and its low half is CELL_LITERAL with that byte, or a distance. It ends where the
 * next starts, so one more follows a chunk's last.
 *
 * A cell stands for a byte of output. It is CELL_LITERAL with that byte, or CELL_LINK with the
 * index of an earlier cell that has the same value. */
#define CELL_LITERAL 0xff00U
#define CELL_LINK 0x80000000U
#define TILE_CELLS (N_LANES * 8U)
/* The cells that one workgroup copies: as many as a token's place tells apart. */
#define SEGMENT_CELLS 65536U
/* How many links a cell follows in one pass of resolving. */
#define N_HOPS 15U

/* A member's deflate data, which ends in the last byte before @end. */
#define CHUNK_MEMBER 0U
/* Blocks from the middle of a member, which end exactly at @end. */
#define CHUNK_MIDDLE 1U
/* The same, but @end and @size are yet to be learnt, and come in as limits. Chunk i starts in slot
 * i, and ends where a later one starts. Its place in the output is not known, so its tokens are
 * kept by its place in the input, if they fit: there is room for one in every BITS_PER_TOKEN. */
#define CHUNK_UNMEASURED 2U
#define BITS_PER_TOKEN 4U
/* Such chunks once they are measured, all with their tokens. */
#define CHUNK_MEASURED 3U

/* The stage that has given up on a chunk. */
#define CUT_IN_DECODE 1U
#define CUT_IN_COPY 2U

/* Consecutive deflate blocks, which one workgroup decodes. */
STRUCT (Chunk)
{
  /* Bits of the input. */
  guint32 start;
  guint32 end;
  /* Bytes of the output. */
  guint32 offset;
  guint32 size;

  /* The results, which start as zeros. The rest counts if @is_valid and not @was_cut. */
  guint32 is_valid;
  guint32 was_cut;
  guint32 tokens_fit;
  guint32 n_tokens;
  /* That of a member. The others' are terms, whose XOR is the CRC of all the output. */
  guint32 crc;
};

/* Counted only by shaders that were built with -DCHECKED. */
STRUCT (Checks)
{
  guint32 n_out_of_range;
  guint32 most_iterations;
};

STRUCT (Push)
{
  guint32 kind;
  guint32 n_chunks;
  /* Where the output starts in its buffer, and its size. */
  guint32 output_offset;
  guint32 output_size;
  /* Of resolving. */
  guint32 pass;
  /* Where an upload starts in the host's buffer. */
  guint32 input_offset;
};

#endif
