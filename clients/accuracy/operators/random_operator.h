/* A random operator: its description, and what the reference needs to evaluate it without the library's parser. */
#pragma once

#include "clients/accuracy/random_layout.h"
#include "treefft/operator.h"

constexpr int MAX_DRAWN_RANK = 5;
constexpr int VARIABLE_COUNT = 3;
constexpr int MAX_VARIABLE_COMPONENTS = 3;
/* Component c of variable v is value v * MAX_VARIABLE_COMPONENTS + c. */
constexpr int VALUE_COUNT = VARIABLE_COUNT * MAX_VARIABLE_COMPONENTS;
constexpr int MAX_STATEMENTS = 16;
constexpr double SCALAR_VALUE = -0.75;

/* With w the stage's lookup, s the scalar, and j, k and n those of one axis. */
enum statement_kind {
  STATEMENT_ADD_SCALED,   /* x + s y */
  STATEMENT_TIMES_LOOKUP, /* x w */
  STATEMENT_PLUS_LOOKUP,  /* x + w */
  STATEMENT_DAMP,         /* x / (1 + (k / n)^2) */
  STATEMENT_MODULATE,     /* x cos(j / n + item) */
  STATEMENT_SELECT,       /* k < 0 ? x : y */
  STATEMENT_ROTATE,       /* (0.6 + 0.8 i) conj(x) */
  STATEMENT_REAL,         /* real(x) */
  STATEMENT_PRODUCT,      /* x y */
  STATEMENT_NORM,         /* norm(x) */
  STATEMENT_SUM,          /* adds norm(x) + real(w) to component `target` of the sum */
  STATEMENT_KIND_COUNT
};

struct statement {
  enum statement_kind kind;
  int target, x, y; /* values */
  int axis;
};

struct drawn_stage {
  int lookup; /* the index of its array */
  int statement_count;
  struct statement statement[MAX_STATEMENTS];
  char code[64 * MAX_STATEMENTS];
};

/* An array's layout with its defaults resolved. Axis `rank` is the batch. */
struct drawn_array {
  int variable; /* of an input or an output */
  int64_t extents[MAX_DRAWN_RANK + 1], counts[MAX_DRAWN_RANK + 1], strides[MAX_DRAWN_RANK + 1];
  int64_t component_stride, fold_stride;
  int64_t begin, end;  /* the range of its elements' offsets */
  int64_t *indices;    /* of a sparse array */
  int64_t *element_of; /* by position: one more than its element's index, or zero */
};

/* The description points into this struct. */
struct random_operator {
  treefft_operator description;
  int array_count, sum_array, weight_array; /* the last two are -1 if there is none */
  struct drawn_array array[TREEFFT_MAX_ARRAYS];
  struct drawn_stage stage[TREEFFT_MAX_STAGES];
  bool starts_halved;
  bool has_packed_arrays; /* the caller may set it */
};

/* `drawn` must otherwise be zeroed, and freed afterwards even after a failure. */
treefft_status draw_operator(struct rng *rng, int64_t elements, treefft_precision precision,
                             struct random_operator *drawn);
void random_operator_free(const struct random_operator *drawn);
/* In random_array.c: gives an array that has its name, role and components a layout on a grid with these extents. */
treefft_status draw_array_layout(struct rng *rng, struct random_operator *drawn, int index, const int64_t *extents);
/* The offset of an array's element at a grid position. False if it does not hold that position. */
bool locate_element(const struct random_operator *drawn, int index, const int64_t *position, int component,
                    int64_t *offset);
