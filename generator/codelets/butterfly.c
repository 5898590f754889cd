/* Butterflies of any radix, derived from four identities: Cooley-Tukey, the prime-factor map, Rader's convolution, and
 * the symmetry of sine and cosine. */
#include "generator/codelets/butterfly.h"

#include "shared/support/integer_math.h"

/* Returns the length of a composite radix's last stage: the largest power of its smallest prime factor that divides it,
 * or that prime if the radix is a prime power. */
static int choose_outer_length(int radix) {
  const int prime = (int)find_smallest_prime_factor(radix), power = radix / (int)remove_small_factors(radix, prime);
  return power < radix ? power : prime;
}

static int count_symmetric_operations(int prime) { return prime == 3 ? 12 : (prime - 1) * (prime + 4); }
static int count_rader_operations(int prime) { return 2 * count_butterfly_operations(prime - 1) + 4 * prime; }

/* DFTs of length `inner` and then `outer`. Coprime lengths need no twiddles between them. */
static void emit_composite(struct ir *ir, int outer, int inner, struct ir_complex *x) {
  const int radix = outer * inner;
  const bool coprime = greatest_common_divisor(outer, inner) == 1;
  struct ir_complex intermediate[MAX_RADIX];
  for (int j = 0; j < outer; j++) {
    struct ir_complex *const row = &intermediate[(ptrdiff_t)j * inner];
    for (int i = 0; i < inner; i++)
      row[i] = x[(i * outer + (coprime ? j * inner : j)) % radix];
    emit_butterfly(ir, inner, row);
  }
  for (int k = 0; k < inner; k++) {
    struct ir_complex column[MAX_RADIX];
    for (int j = 0; j < outer; j++)
      column[j] = complex_rotate(ir, intermediate[j * inner + k], compute_unit_root(coprime ? 0 : j * k, radix));
    emit_butterfly(ir, outer, column);
    for (int out = k; out < radix; out += inner)
      x[out] = column[coprime ? out % outer : out / inner];
  }
}

/* X[k] and X[p - k] share a cosine sum of x[j] + x[p - j] and a sine sum of x[j] - x[p - j]. */
static void emit_symmetric(struct ir *ir, int prime, struct ir_complex *x) {
  const struct ir_complex first = x[0];
  struct ir_complex sums[MAX_RADIX / 2], differences[MAX_RADIX / 2];
  for (int j = 1; 2 * j < prime; j++) {
    sums[j] = x[j];
    complex_add_and_sub(ir, &sums[j], &x[prime - j]);
    differences[j] = complex_times_i(ir, x[prime - j]);
    x[0] = complex_add(ir, x[0], sums[j]);
  }
  for (int k = 1; 2 * k < prime; k++) {
    struct ir_complex cosines = first, sines = complex_scale(ir, first, 0);
    for (int j = 1; 2 * j < prime; j++) {
      const struct root root = compute_unit_root((int64_t)j * k, prime);
      cosines = complex_add(ir, cosines, complex_scale(ir, sums[j], root.re));
      sines = complex_add(ir, sines, complex_scale(ir, differences[j], root.im));
    }
    x[k] = complex_add(ir, cosines, sines);
    x[prime - k] = complex_sub(ir, cosines, sines);
  }
}

/* X[g^-q] = x[0] + sum over j of x[g^j] w^(g^(j - q)), a cyclic convolution. The second DFT is also a forward
 * transform, which negates the index q. */
static void emit_rader(struct ir *ir, int prime, struct ir_complex *x) {
  const int length = prime - 1;
  const int64_t generator = find_primitive_root(prime);
  int power[MAX_RADIX] = {0};
  struct ir_complex y[MAX_RADIX] = {0};
  for (int j = 0; j < length; j++) {
    power[j] = (int)power_modulo(generator, j, prime);
    y[j] = x[power[j]];
  }
  emit_butterfly(ir, length, y);
  const struct ir_complex first = x[0];
  x[0] = complex_add(ir, first, y[0]);
  y[0] = complex_add(ir, first, complex_scale(ir, y[0], -1.0L / length));
  for (int k = 1; k < length; k++) {
    struct root spectrum = {0, 0};
    for (int j = 0; j < length; j++) {
      const struct root term =
          compute_unit_root((int64_t)power[j] * length - (int64_t)j * k * prime, (int64_t)prime * length);
      spectrum = (struct root){spectrum.re + term.re / length, spectrum.im + term.im / length};
    }
    y[k] = complex_rotate(ir, y[k], spectrum);
  }
  emit_butterfly(ir, length, y);
  for (int j = 0; j < length; j++)
    x[power[j]] = y[j];
}

void emit_butterfly(struct ir *ir, int radix, struct ir_complex *x) {
  if (radix == 1)
    return;
  if (radix == 2) {
    complex_add_and_sub(ir, &x[0], &x[1]);
  } else if (find_smallest_prime_factor(radix) < radix) {
    emit_composite(ir, choose_outer_length(radix), radix / choose_outer_length(radix), x);
  } else if (count_rader_operations(radix) < count_symmetric_operations(radix)) {
    emit_rader(ir, radix, x);
  } else {
    emit_symmetric(ir, radix, x);
  }
}

int count_butterfly_operations(int radix) {
  if (radix <= 2)
    return 4 * (radix - 1);
  if (find_smallest_prime_factor(radix) == radix)
    return (int)minimum(count_symmetric_operations(radix), count_rader_operations(radix));
  const int outer = choose_outer_length(radix), inner = radix / outer;
  const int twiddles = greatest_common_divisor(outer, inner) == 1 ? 0 : (outer - 1) * (inner - 1) - (outer == 2);
  return outer * count_butterfly_operations(inner) + inner * count_butterfly_operations(outer) +
         (outer == 2 ? 2 : 3) * twiddles;
}
