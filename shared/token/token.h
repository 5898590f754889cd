/* A token is a problem as one underscore-separated string, in the notation of rocFFT's clients. Lists are row-major,
 * and T is CI, CP, R, HI or HP:
 *
 *   (complex|real) (forward|inverse) len n+ (half|single|double) (ip|op) batch n
 *   [istride n+ T] [ostride n+ T] [idist n] [odist n] [ioffset n+] [ooffset n+] [CB] [scale]
 *
 * docs/clients.md lists the keywords for features that rocFFT lacks. */
#pragma once

#include "shared/layout/layout.h"

enum { TOKEN_BYTES = 2048, TOKEN_KIND_BYTES = 5 * TREEFFT_MAX_RANK };

/* The factor that the keyword `scale` means without an argument, as in rocFFT's clients. */
#define TOKEN_SCALE 0.1239

/* Numbered as rocFFT's array types. */
enum token_type { TOKEN_CI, TOKEN_CP, TOKEN_R, TOKEN_HI, TOKEN_HP, TOKEN_TYPES };

/* Parses a token, and resolves the problem. */
treefft_status token_parse(const char *token, treefft_problem *problem);
/* Parses and validates a token, but leaves the problem unresolved, with its `norm`, `centred` and `linear`. */
treefft_status token_parse_unresolved(const char *token, treefft_problem *problem);
/* Applies the optional groups, which follow the batch in a token, to an unresolved problem. */
treefft_status token_apply_groups(const char *groups, treefft_problem *problem);
/* Keeps `norm`, `centred` and `linear`. It records that a callback has a source, but not the text. */
void token_format(const treefft_problem *problem, char token[TOKEN_BYTES]);

/* Kinds by name: c2c, c2c-inverse, r2c, c2r, convolve, convolve-real, one of dct1 to dst4 for all transformed axes, or
 * a comma-separated list with one for each. The rank and the axes must be set. */
treefft_status token_set_kind(treefft_problem *problem, const char *name);
void token_format_kind(const treefft_problem *problem, char name[TOKEN_KIND_BYTES]);
/* Indexed by treefft_precision, and null-terminated. */
extern const char *const token_precisions[];

/* These set one array's layout in the terms of rocFFT's clients. The problem's other members must be set. */
treefft_status token_set_type(treefft_problem *problem, enum array_role role, enum token_type type);
/* A short list gives the fastest axes, and the others are packed around them. */
treefft_status token_set_strides(treefft_problem *problem, enum array_role role, const int64_t *strides, int count);
/* Call after token_set_type(). A second offset applies to the imaginary parts of planar data. */
treefft_status token_set_offsets(treefft_problem *problem, enum array_role role, const int64_t *offsets, int count);
/* Sets a layout's shape or the start. `count` is 0 or the rank, and `name` is for the error message. */
treefft_status token_set_sizes(const treefft_problem *problem, size_t *sizes, const int64_t *values, int count,
                               const char *name);
/* Gives the input or the output an identity callback as source. */
void token_set_source(treefft_problem *problem, enum array_role role);

static inline treefft_layout *token_get_layout(treefft_problem *problem, enum array_role role) {
  return (treefft_layout *)layout_get(problem, role);
}
