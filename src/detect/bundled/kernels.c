// The arithmetic of every stage, as WebAssembly SIMD. It imports nothing but its memory.
// training/export.py compiles it to model/kernels.wasm. Every width is a multiple of 8.
#include <stdint.h>
#include <wasm_simd128.h>

#define EXPORT(name) __attribute__((export_name(#name))) void name
#define EACH(i, count) for (int i = 0; i < (count); i++)
#define UNROLLED(i, count) _Pragma("unroll") EACH(i, count)
#define LANES(i, count) for (int i = 0; i < (count); i += 4)
#define AT(pointer) (*(f4 *)(pointer))

typedef float f4 __attribute__((vector_size(16), aligned(4)));

enum { MAX_WIDTH = 1536, MAX_TOKENS = 128, HEAD_WIDTH = 32, TILE = 4, KEYS_AT_ONCE = 24 };
// As in training/screen.py.
enum { TOKEN_WIDTH = 32, BLOCK = 8 };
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

typedef struct {
  v128_t row[TILE][2];
} Sums;

// TILE rows, which start `stride` apart, times the weights of eight outputs, laid out as [inputs / 2][8][2].
__attribute__((always_inline)) static Sums multiply(const int16_t *rows, int stride, const int8_t *weight, int inputs) {
  Sums sums = {0};
  for (const int16_t *end = rows + inputs; rows < end; rows += 2, weight += 16) {
    v128_t left = wasm_i16x8_load8x8(weight), right = wasm_i16x8_load8x8(weight + 8);
    UNROLLED(r, TILE) {
      v128_t both = wasm_v128_load32_splat(rows + r * stride);
      sums.row[r][0] = wasm_i32x4_add(sums.row[r][0], wasm_i32x4_dot_i16x8(both, left));
      sums.row[r][1] = wasm_i32x4_add(sums.row[r][1], wasm_i32x4_dot_i16x8(both, right));
    }
  }
  return sums;
}

// out = in * weights + bias, with one scale an output.
EXPORT(linear)(float *out, const float *in, int rows, int inputs, int outputs, const int8_t *weights,
               const float *scales, const float *bias) {
  static int16_t tile[TILE][MAX_WIDTH];
  float steps[TILE];
  for (int row = 0; row < rows; row += TILE) {
    int filled = rows - row < TILE ? rows - row : TILE;
    EACH(r, filled) steps[r] = quantise(tile[r], in + (row + r) * inputs, inputs);
    for (int column = 0; column < outputs; column += 8) {
      Sums sums = multiply(tile[0], MAX_WIDTH, weights + column * inputs, inputs);
      UNROLLED(r, TILE) if (r < filled) UNROLLED(half, 2) {
        int at = column + 4 * half;
        f4 total = wasm_f32x4_convert_i32x4(sums.row[r][half]);
        AT(out + (row + r) * outputs + at) = total * steps[r] * AT(scales + at) + AT(bias + at);
      }
    }
  }
}

// Runs filters over each token with both its neighbours, and gives the largest of zero and their answers in each block.
// `ids` has a neighbour at each end, and a negative id gives zeros. The table's rows are 8-bit, from -1 to 1.
EXPORT(convolve)(float *out, const int *ids, int tokens, const int8_t *table, int filters, const int8_t *weights,
                 const float *scales, const float *bias) {
  static int16_t rows[BLOCK + 2][TOKEN_WIDTH];
  for (; tokens > 0; tokens -= BLOCK, ids += BLOCK, out += filters) {
    EACH(r, BLOCK + 2) UNROLLED(i, TOKEN_WIDTH / 8) {
      v128_t zeros = {0};
      int id = r < tokens + 2 ? ids[r] : -1;
      wasm_v128_store(rows[r] + 8 * i, id < 0 ? zeros : wasm_i16x8_load8x8(table + id * TOKEN_WIDTH + 8 * i));
    }
    for (int column = 0; column < filters; column += 8) {
      v128_t best[2] = {wasm_i32x4_splat(INT32_MIN), wasm_i32x4_splat(INT32_MIN)};
      for (int row = 0; row < BLOCK; row += TILE) {
        Sums sums = multiply(rows[row], TOKEN_WIDTH, weights + column * 3 * TOKEN_WIDTH, 3 * TOKEN_WIDTH);
        UNROLLED(r, TILE) if (row + r < tokens) UNROLLED(half, 2) {
          best[half] = wasm_i32x4_max(best[half], sums.row[r][half]);
        }
      }
      UNROLLED(half, 2) {
        int at = column + 4 * half;
        f4 total = wasm_f32x4_convert_i32x4(best[half]);
        AT(out + at) = max(all(0), total * (1.f / 127) * AT(scales + at) + AT(bias + at));
      }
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

// Each of `count` output rows is the largest of zero and the `size` input rows that start at its own place.
EXPORT(pool)(float *out, const float *in, int rows, int width, int count, int size) {
  EACH(first, count) LANES(i, width) {
    f4 largest = all(0);
    for (int row = first; row < first + size && row < rows; row++) largest = max(largest, AT(in + row * width + i));
    AT(out + first * width + i) = largest;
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
// INVARIANT: `tokens`, rounded up to a multiple of KEYS_AT_ONCE, is under MAX_TOKENS.
EXPORT(attend)(float *out, const float *qkv, int tokens, int width) {
  // One head's keys, a token to a column, so that a query meets several at once.
  static float keys[HEAD_WIDTH][MAX_TOKENS], shares[MAX_TOKENS];
  for (int head = 0; head < width; head += HEAD_WIDTH) {
    const float *values = qkv + 2 * width + head;
    EACH(token, tokens) EACH(i, HEAD_WIDTH) {
      keys[i][token] = qkv[token * 3 * width + width + head + i] * (1 / __builtin_sqrtf(HEAD_WIDTH));
    }
    EACH(token, tokens) {
      const float *query = qkv + token * 3 * width + head;
      for (int other = 0; other < tokens; other += KEYS_AT_ONCE) {
        f4 products[KEYS_AT_ONCE / 4] = {0};
        EACH(i, HEAD_WIDTH) UNROLLED(j, KEYS_AT_ONCE / 4) products[j] += query[i] * AT(keys[i] + other + 4 * j);
        UNROLLED(j, KEYS_AT_ONCE / 4) AT(shares + other + 4 * j) = products[j];
      }
      f4 largest = AT(shares + tokens) = all(-1e30f), total = all(0), mixed[HEAD_WIDTH / 4] = {0};
      LANES(other, tokens) largest = max(largest, AT(shares + other));
      LANES(other, tokens) total += AT(shares + other) = exponential(AT(shares + other) - top(largest));
      EACH(other, tokens) UNROLLED(j, HEAD_WIDTH / 4) mixed[j] += shares[other] * AT(values + other * 3 * width + 4 * j);
      UNROLLED(j, HEAD_WIDTH / 4) AT(out + token * width + head + 4 * j) = mixed[j] * (1 / sum(total));
    }
  }
}
