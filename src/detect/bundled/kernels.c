// The arithmetic of every stage, as WebAssembly SIMD. It imports nothing but its memory.
// training/export.py compiles it to model/kernels.wasm. Every width is a multiple of 8.
#include <stdint.h>
#include <wasm_simd128.h>

#define EXPORT(name) __attribute__((export_name(#name))) void name
#define EACH(i, count) for (int i = 0; i < (count); i++)
#define LANES(i, count) for (int i = 0; i < (count); i += 4)
#define AT(pointer) (*(f4 *)(pointer))

typedef float f4 __attribute__((vector_size(16), aligned(4)));

enum { MAX_WIDTH = 1536, MAX_TOKENS = 128, HEAD_WIDTH = 32, TILE = 4 };
// The largest quantised input: 127 * RANGE * MAX_WIDTH fits a 32-bit sum.
static const float RANGE = 8191;

static f4 all(float x) { return (f4){x, x, x, x}; }
static f4 max(f4 a, f4 b) { return wasm_f32x4_pmax(a, b); }
static float sum(f4 x) { return x[0] + x[1] + x[2] + x[3]; }
static float top(f4 x) {
  x = max(x, (f4){x[2], x[3], x[0], x[1]});
  return x[0] > x[1] ? x[0] : x[1];
}

// e^x as 2^whole * 2^fraction, the second by its Taylor series. Good to five digits.
static f4 exponential(f4 x) {
  f4 power = (f4)wasm_f32x4_pmin(max(x, all(-80)), all(80)) * 1.44269504f;
  f4 whole = wasm_f32x4_nearest(power), f = power - whole;
  f4 series = 1 + f * (.69314718f + f * (.24022651f + f * (.05550411f + f * (.00961813f + f * .00133336f))));
  return wasm_i32x4_add(series, wasm_i32x4_shl(whole + 0x1.8p23f, 23));
}

// Writes a row as 16-bit integers and returns the size of one step.
static float quantise(int16_t *out, const float *row, int width) {
  f4 largest = all(1e-20f);
  LANES(i, width) largest = max(largest, wasm_f32x4_abs(AT(row + i)));
  float step = top(largest) / RANGE, inverse = 1 / step;
  for (int i = 0; i < width; i += 8) {
    // Adding 1.5 * 2^23 leaves the rounded integer in the low bits of the float.
    v128_t low = AT(row + i) * inverse + 0x1.8p23f, high = AT(row + i + 4) * inverse + 0x1.8p23f;
    wasm_v128_store(out + i, wasm_i16x8_shuffle(low, high, 0, 2, 4, 6, 8, 10, 12, 14));
  }
  return step;
}

// out = in * weights + bias. Input rows start `stride` apart, and may overlap, which makes this a convolution too.
// Weights are laid out as [outputs / 8][inputs / 2][8][2], with one scale an output.
EXPORT(linear)(float *out, const float *in, int rows, int stride, int inputs, int outputs, const int8_t *weights,
               const float *scales, const float *bias) {
  static int16_t tile[TILE][MAX_WIDTH];
  float steps[TILE];
  for (int row = 0; row < rows; row += TILE) {
    int filled = rows - row < TILE ? rows - row : TILE;
    EACH(r, filled) steps[r] = quantise(tile[r], in + (row + r) * stride, inputs);
    const int8_t *weight = weights;
    for (int column = 0; column < outputs; column += 8) {
      v128_t sums[TILE][2] = {0};
      for (int i = 0; i < inputs; i += 2, weight += 16) {
        v128_t left = wasm_i16x8_load8x8(weight), right = wasm_i16x8_load8x8(weight + 8);
        EACH(r, TILE) {
          v128_t pair = wasm_v128_load32_splat(&tile[r][i]);
          sums[r][0] = wasm_i32x4_add(sums[r][0], wasm_i32x4_dot_i16x8(pair, left));
          sums[r][1] = wasm_i32x4_add(sums[r][1], wasm_i32x4_dot_i16x8(pair, right));
        }
      }
      EACH(r, TILE) if (r < filled) EACH(half, 2) {
        int at = column + 4 * half;
        f4 total = wasm_f32x4_convert_i32x4(sums[r][half]);
        AT(out + (row + r) * outputs + at) = total * steps[r] * AT(scales + at) + AT(bias + at);
      }
    }
  }
}

// Rows of an 8-bit table, from -1 to 1. A negative id gives zeros.
EXPORT(lookUp8)(float *out, const int *ids, int count, int width, const int8_t *table) {
  EACH(token, count) {
    const int8_t *row = table + (ids[token] < 0 ? 0 : ids[token]) * width;
    float scale = ids[token] < 0 ? 0 : 1.f / 127;
    LANES(i, width) {
      v128_t wide = wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(row + i)));
      AT(out + token * width + i) = (f4)wasm_f32x4_convert_i32x4(wide) * scale;
    }
  }
}

// Rows of a 4-bit table, the low half of each byte first, with one scale a row.
EXPORT(lookUp4)(float *out, const int *ids, int count, int width, const uint8_t *table, const float *scales) {
  EACH(token, count) EACH(i, width / 2) {
    int pair = table[ids[token] * width / 2 + i];
    *out++ = ((pair & 15) - 7.5f) * scales[ids[token]];
    *out++ = ((pair >> 4) - 7.5f) * scales[ids[token]];
  }
}

// Each of `groups` output rows is the largest of zero and `size` input rows. Groups start `step` rows apart.
EXPORT(pool)(float *out, const float *in, int rows, int width, int groups, int size, int step) {
  EACH(group, groups) LANES(i, width) {
    f4 largest = all(0);
    for (int row = group * step; row < group * step + size && row < rows; row++)
      largest = max(largest, AT(in + row * width + i));
    AT(out + group * width + i) = largest;
  }
}

// x = LayerNorm(x + y)
EXPORT(addAndNormalise)(float *x, const float *y, int rows, int width, const float *gain, const float *bias) {
  for (; rows--; x += width, y += width) {
    f4 total = all(0), squares = all(0);
    LANES(i, width) total += AT(x + i) += AT(y + i);
    float mean = sum(total) / width;
    LANES(i, width) squares += (AT(x + i) - mean) * (AT(x + i) - mean);
    float inverse = 1 / __builtin_sqrtf(sum(squares) / width + 1e-12f);
    LANES(i, width) AT(x + i) = (AT(x + i) - mean) * inverse * AT(gain + i) + AT(bias + i);
  }
}

// The tanh form of GELU (Hendrycks and Gimpel, 2016).
EXPORT(gelu)(float *x, int count) {
  LANES(i, count) {
    f4 v = AT(x + i);
    AT(x + i) = v / (1 + exponential(-1.59576912f * (v + .044715f * v * v * v)));
  }
}

// Self-attention. Each input row holds a token's queries, keys and values, `width` of each.
EXPORT(attend)(float *out, const float *qkv, int tokens, int width) {
  float shares[MAX_TOKENS] = {0};
  for (int head = 0; head < width; head += HEAD_WIDTH) EACH(token, tokens) {
    const float *query = qkv + token * 3 * width + head, *keys = qkv + width + head, *values = keys + width;
    float largest = -1e30f, total = 0;
    EACH(other, tokens) {
      f4 product = all(0);
      LANES(i, HEAD_WIDTH) product += AT(query + i) * AT(keys + other * 3 * width + i);
      shares[other] = sum(product) / __builtin_sqrtf(HEAD_WIDTH);
      if (shares[other] > largest) largest = shares[other];
    }
    LANES(other, tokens) AT(shares + other) = exponential(AT(shares + other) - largest);
    f4 mixed[HEAD_WIDTH / 4] = {0};
    EACH(other, tokens) {
      total += shares[other];
      LANES(i, HEAD_WIDTH) mixed[i / 4] += shares[other] * AT(values + other * 3 * width + i);
    }
    LANES(i, HEAD_WIDTH) AT(out + token * width + head + i) = mixed[i / 4] / total;
  }
}
