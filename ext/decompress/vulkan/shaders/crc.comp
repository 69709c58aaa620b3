#version 450
// Computes the CRC-32 of each chunk's output.
//
// A CRC is the remainder of a polynomial, so its terms can be summed in any order: each lane takes
// every 128th word, and its sum is then shifted to its place. Bit 31 stands for x^0, as in gzip.
#include "common.glsl"

const uint POLYNOMIAL = 0xedb88320u, ONE = 1u << 31;
// Multiplying by these shifts by a byte, a word, and a word for each lane: x^8, x^32 and x^4096.
const uint BYTE = ONE >> 8, WORD = POLYNOMIAL, ROW = 0x8e7ea170u;

// A lane loads this many words at a time, so that they wait for memory together.
const uint N_ROWS = 8;

shared uint sum;
// Each value of each byte of a word, times ROW.
shared uint products[4 * 256];

uint multiply(uint a, uint b)
{
  uint product = 0;

  [[unroll]] for (uint i = 0; i < 32; i++) {
    product ^= (a & ONE >> i) != 0 ? b : 0;
    b = b >> 1 ^ ((b & 1) != 0 ? POLYNOMIAL : 0);
  }
  return product;
}

uint shift_by_row(uint value)
{
  uint product = 0;

  [[unroll]] for (uint i = 0; i < 4; i++)
    product ^= AT(products, 256 * i + field(value, 8 * i, 8));
  return product;
}

// Shifts @n times by @power.
uint shift(uint value, uint power, uint n)
{
  for (; n > 0; n /= 2) {
    count_iteration();
    value = n % 2 == 1 ? multiply(value, power) : value;
    power = multiply(power, power);
  }
  return value;
}

// The @size bytes from byte @at on, and unknown ones up to a word.
uint load_bytes(uint at, uint size)
{
  return join(AT(output_words, at / 4), AT(output_words, (at + size - 1) / 4), at % 4 * 8);
}

void run_stage()
{
  uint start = push.output_offset + AT(chunks, gl_WorkGroupID.x).offset;
  uint size = AT(chunks, gl_WorkGroupID.x).size, n_words = size / 4;
  uint own = 0, last = 0;

  if (lane == 0)
    sum = n_words > 0 ? 0 : ~0u;
  [[unroll]] for (uint i = 0; i < products.length(); i += N_LANES)
    products[i + lane] = multiply((i + lane) % 256 << i / 256 * 8, ROW);
  barrier();
  for (uint first = lane; first < n_words; first += N_ROWS * N_LANES) {
    uint words[N_ROWS];

    count_iteration();
    [[unroll]] for (uint row = 0; row < N_ROWS; row++)
      words[row] = load_bytes(start + 4 * min(first + row * N_LANES, n_words - 1), 4);
    [[unroll]] for (uint row = 0; row < N_ROWS; row++) {
      uint i = first + row * N_LANES;
      own = i < n_words ? shift_by_row(own) ^ words[row] ^ (i == 0 ? ~0u : 0) : own;
      last = i < n_words ? i : last;
    }
  }
  atomicXor(sum, shift(own, WORD, (n_words - 1 - last) % N_LANES + 1));
  barrier();
  if (lane != 0)
    return;

  uint crc = sum;
  for (uint i = 4 * n_words; i < size; i++)
    crc = multiply(crc ^ load_bytes(start + i, 1) & 255, BYTE);
  uint n_after = push.kind == CHUNK_MEMBER ? 0 : push.output_offset + push.output_size - start - size;
  AT(chunks, gl_WorkGroupID.x).crc = shift(~crc, BYTE, n_after);
}
