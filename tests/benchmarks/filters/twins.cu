// The built-in filters as a CUDA programmer would tune them for one format: whole words in and out,
// no conversion instructions, curves from tables in shared memory, and linear steps folded together.
// They filter chroma as the built-ins do, and are held to the same reference.

// A thread makes two rows of RUN pixels, and ACROSS threads lie side by side.
#define RUN 8
#define ACROSS 8

#define INLINE static __device__ __forceinline__
#define UNROLL _Pragma("unroll")

// Adding this leaves a small number's nearest integer in the low bits.
#define MAGIC 8388608.0f

template <int N> struct __align__(N >= 4 ? 16 : 4 * N) Words {
  unsigned at[N];
};

// Y runs from 0 to 1, and U and V from -0.5 to 0.5.
struct Yuv {
  float y, u, v;
};

struct Nv12 {
  enum { BYTES = 1, TOP = 255, UNIT = 1 };
  INLINE float get(const unsigned *words, int i)
  {
    return __uint_as_float(__byte_perm(words[i / 4], 0x4b000000, 0x7440 + i % 4)) - MAGIC;
  }
  INLINE unsigned pack(const unsigned *codes)
  {
    return __byte_perm(__byte_perm(codes[0], codes[1], 0x40), __byte_perm(codes[2], codes[3], 0x40), 0x5410);
  }
};

struct P010 {
  enum { BYTES = 2, TOP = 1023, UNIT = 4 };
  // The exponent drops the six low bits.
  INLINE float get(const unsigned *words, int i)
  {
    return __uint_as_float(__byte_perm(words[i / 2], 0x48000000, 0x7410 + i % 2 * 0x22)) - MAGIC / 64;
  }
  INLINE unsigned pack(const unsigned *codes)
  {
    return __byte_perm(codes[0], codes[1], 0x5410) << 6;
  }
};

// RUN samples of a row, and a word on each side of them.
template <class Format> struct Run {
  enum { PER_WORD = 4 / Format::BYTES, N = RUN / PER_WORD };
  Words<N> own;
  unsigned left, right;

  __device__ Run() {}
  // At an edge the last @group samples repeat.
  __device__ Run(const TwinArgs &a, int x, int row, int group)
  {
    const unsigned *p = (const unsigned *) a.input + (row * a.width + x) / PER_WORD;
    const int shift = 32 - 8 * Format::BYTES * group;
    own = *(const Words<N> *) p;
    left = x > 0 ? __ldg(p - 1) : own.at[0] << shift;
    right = x + RUN < a.width ? __ldg(p + N) : own.at[N - 1] >> shift;
  }
  __device__ float operator[](int i) const
  {
    return i < 0 ? Format::get(&left, PER_WORD + i) : i < RUN ? Format::get(own.at, i) : Format::get(&right, i - RUN);
  }
};

// @values are code values over the largest.
template <class Format> INLINE void store(const TwinArgs &a, int x, int row, const float *values)
{
  typedef Run<Format> R;
  Words<R::N> words;
  unsigned codes[RUN];
  UNROLL for (int i = 0; i < RUN; i++)
    codes[i] = __float_as_uint(__saturatef(values[i]) * Format::TOP + MAGIC);
  UNROLL for (int i = 0; i < R::N; i++)
    words.at[i] = Format::pack(codes + i * R::PER_WORD);
  *(Words<R::N> *) ((unsigned *) a.output + (row * a.width + x) / R::PER_WORD) = words;
}

// Calls @work with the corner of each of this thread's runs of @rows rows.
template <class Work> INLINE void for_runs(const TwinArgs &a, int rows, Work work)
{
  const unsigned down = TWIN_THREADS / ACROSS, columns = (a.width + ACROSS * RUN - 1) / (ACROSS * RUN);
  for (unsigned tile = blockIdx.x;; tile += gridDim.x) {
    const int x = (tile % columns * ACROSS + threadIdx.x % ACROSS) * RUN;
    const int y = (tile / columns * down + threadIdx.x / ACROSS) * rows;
    if (y >= a.height)
      return;
    if (x < a.width)
      work(x, y);
  }
}

template <class Format, class Shade> INLINE void shade_frame(const TwinArgs &a, Shade shade)
{
  for_runs(a, 2, [&](int x, int y) {
    typedef Run<Format> R;
    const float unit = Format::UNIT, out = unit / Format::TOP;
    const R luma[2] = { R(a, x, y, 1), R(a, x, y + 1, 1) }, own(a, x, a.height + y / 2, 2);
    const R other[2] = { R(a, x, a.height + max(y / 2 - 1, 0), 2), R(a, x, a.height + min(y + 2, a.height - 2) / 2, 2) };
    float chroma[RUN];

    UNROLL for (int i = 0; i < RUN; i++)
      chroma[i] = 128 * out;
    UNROLL for (int row = 0; row < 2; row++) {
      float between[RUN + 4], shaded[RUN];
      UNROLL for (int i = -2; i < RUN + 2; i++)
        between[i + 2] = other[row][i] * (0.25f / 224 / unit) + (own[i] * (0.75f / 224 / unit) - 128.0f / 224);

      UNROLL for (int i = -1; i < RUN; i++) {
        const float *c = between + (i + 2) / 2 * 2;
        const Yuv pixel = shade(Yuv{ luma[row][i] * (1.0f / 219 / unit) - 16.0f / 219,
            i & 1 ? 0.5f * (c[0] + c[2]) : c[0], i & 1 ? 0.5f * (c[1] + c[3]) : c[1] });
        if (i >= 0)
          shaded[i] = pixel.y * (219 * out) + 16 * out;
        UNROLL for (int k = 0; k < RUN; k += 2) {
          if (k - 1 <= i && i <= k + 1) {
            chroma[k] += pixel.u * (224 * out / (i == k ? 4 : 8));
            chroma[k + 1] += pixel.v * (224 * out / (i == k ? 4 : 8));
          }
        }
      }
      store<Format>(a, x, y + row, shaded);
    }
    store<Format>(a, x, a.height + y / 2, chroma);
  });
}

// Clipped.
INLINE float3 to_rgb(Yuv c, float kr, float kb)
{
  const float r = 2 - 2 * kr, b = 2 - 2 * kb, kg = 1 - kr - kb;
  return make_float3(__saturatef(c.y + r * c.v), __saturatef(c.y - kb * b / kg * c.u - kr * r / kg * c.v),
      __saturatef(c.y + b * c.u));
}

INLINE float3 from_709(Yuv c)
{
  return to_rgb(c, 0.2126f, 0.0722f);
}

INLINE Yuv to_709(float3 c)
{
  const float y = 0.2126f * c.x + 0.7152f * c.y + 0.0722f * c.z;
  return Yuv{ y, (c.z - y) * (1 / 1.8556f), (c.x - y) * (1 / 1.5748f) };
}

INLINE Yuv adjust(const TwinArgs &a, Yuv c)
{
  return Yuv{ c.y * a.contrast + a.lift, c.u * a.cosine - c.v * a.sine, c.u * a.sine + c.v * a.cosine };
}

// The whole part of @position, which is not negative, and the @fraction that is left.
INLINE unsigned split(float position, float &fraction)
{
  const float whole = __fadd_rd(position, MAGIC);
  fraction = position - (whole - MAGIC);
  return __float_as_uint(whole) - 0x4b000000;
}

INLINE float3 grade(const TwinArgs &a, float3 c)
{
  const unsigned G = TWIN_LUT_SIZE, B = G * G;
  const float last = TWIN_LUT_SIZE - 1.0001f;
  float r, g, b;
  const unsigned first = split(c.x * last, r) + split(c.y * last, g) * G + split(c.z * last, b) * B;
  const float most = fmaxf(fmaxf(r, g), b), least = fminf(fminf(r, g), b), middle = r + g + b - most - least;
  const float4 *lut = (const float4 *) ((const TwinTables *) a.tables)->lut;
  const float4 corners[4] = { __ldg(lut + first), __ldg(lut + (first + (r == most ? 1 : g == most ? G : B))),
    __ldg(lut + (first + (b == least ? 1 + G : g == least ? 1 + B : G + B))), __ldg(lut + first + (1 + G + B)) };
  const float weights[4] = { 1 - most, most - middle, middle - least, least };
  float3 sum = make_float3(0, 0, 0);
  UNROLL for (int i = 0; i < 4; i++)
    sum = make_float3(sum.x + weights[i] * corners[i].x, sum.y + weights[i] * corners[i].y, sum.z + weights[i] * corners[i].z);
  return sum;
}

__shared__ float2 curves[2 * TWIN_CURVE_SIZE];

INLINE void load_curves(const TwinArgs &a)
{
  UNROLL for (int i = 0; i < 2 * TWIN_CURVE_SIZE; i += TWIN_THREADS)
    curves[i + threadIdx.x] = __ldg((const float2 *) a.tables + i + threadIdx.x);
  __syncthreads();
}

INLINE float curve(int which, float signal)
{
  float fraction;
  const float2 entry = curves[which * TWIN_CURVE_SIZE + split(signal * (TWIN_CURVE_SIZE - 1), fraction)];
  return entry.x + fraction * entry.y;
}

INLINE float to_gamma(float light)
{
  float x = __saturatef(light);
  asm("lg2.approx.ftz.f32 %0, %0; mul.f32 %0, %0, 0f3ED55555; ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

INLINE float3 map_tones(Yuv pixel)
{
  const float3 c = to_rgb(pixel, 0.2627f, 0.0593f);
  const float gain = curve(1, fmaxf(fmaxf(c.x, c.y), c.z)), r = curve(0, c.x), g = curve(0, c.y), b = curve(0, c.z);
  return make_float3(to_gamma(gain * (1.660491f * r - 0.587641f * g - 0.072850f * b)),
      to_gamma(gain * (-0.124550f * r + 1.132900f * g - 0.008349f * b)),
      to_gamma(gain * (-0.018151f * r - 0.100579f * g + 1.118730f * b)));
}

#define KERNEL(name) extern "C" __global__ void __launch_bounds__(TWIN_THREADS) name(const TwinArgs a)

KERNEL(balance)
{
  shade_frame<Nv12>(a, [&](Yuv c) { return adjust(a, c); });
}

KERNEL(negative)
{
  shade_frame<Nv12>(a, [&](Yuv c) {
    const Yuv clipped = to_709(from_709(c));
    return Yuv{ 1 - clipped.y, -clipped.u, -clipped.v };
  });
}

KERNEL(lut)
{
  shade_frame<Nv12>(a, [&](Yuv c) { return to_709(grade(a, from_709(c))); });
}

KERNEL(tonemap)
{
  load_curves(a);
  shade_frame<P010>(a, [&](Yuv c) { return to_709(map_tones(c)); });
}

KERNEL(chain)
{
  load_curves(a);
  shade_frame<P010>(a, [&](Yuv c) { return adjust(a, to_709(grade(a, map_tones(c)))); });
}

KERNEL(sharpen)
{
  for_runs(a, 4, [&](int x, int y) {
    typedef Run<Nv12> R;
    R rows[6];
    float sums[6][RUN];

    UNROLL for (int row = 0; row < 6; row++)
      rows[row] = R(a, x, min(max(y + row - 1, 0), a.height - 1), 1);
    UNROLL for (int row = 0; row < 2; row++) {
      const int at = ((a.height + y / 2 + row) * a.width + x) / RUN;
      ((Words<R::N> *) a.output)[at] = ((const Words<R::N> *) a.input)[at];
    }
    UNROLL for (int row = 0; row < 6; row++) {
      UNROLL for (int i = 0; i < RUN; i++)
        sums[row][i] = rows[row][i - 1] + 2 * rows[row][i] + rows[row][i + 1];
    }
    UNROLL for (int row = 1; row < 5; row++) {
      float values[RUN];
      UNROLL for (int i = 0; i < RUN; i++)
        values[i] = rows[row][i] * ((1 + a.amount) * (1.0f / 255)) -
            (sums[row - 1][i] + 2 * sums[row][i] + sums[row + 1][i]) * (a.amount * (1.0f / 16 / 255));
      store<Nv12>(a, x, y + row - 1, values);
    }
  });
}

KERNEL(invert)
{
  const int luma = a.width * a.height / 16;
  for (int i = blockIdx.x * TWIN_THREADS + threadIdx.x; i < luma + luma / 2; i += gridDim.x * TWIN_THREADS) {
    Words<4> words = ((const Words<4> *) a.input)[i];
    UNROLL for (int k = 0; k < 4; k++)
      words.at[k] = i < luma ? __vsubus4(0xfbfbfbfb, words.at[k]) : __vaddus4(~words.at[k], 0x01010101);
    ((Words<4> *) a.output)[i] = words;
  }
}
