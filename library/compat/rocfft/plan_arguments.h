/* The arguments of rocfft_plan_create(), and their translation into a treefft_problem. */
#pragma once

#include "library/compat/rocfft/description.h"

struct rocfft_plan_arguments {
  rocfft_result_placement placement;
  rocfft_transform_type transform_type;
  rocfft_precision precision;
  size_t dimensions, lengths[MAX_DIMENSIONS], batch;
  struct rocfft_plan_description_t description;
};

/* Validates the arguments, replaces their defaults by explicit values, and produces the resolved problem. */
rocfft_status plan_arguments_translate(struct rocfft_plan_arguments *arguments, treefft_problem *problem);

/* print.c. The last two take the arguments after plan_arguments_translate(). */
void trace_plan_create(const void *plan, const struct rocfft_plan_arguments *arguments, const void *description);
void log_bench_command(const struct rocfft_plan_arguments *arguments);
void print_parameters(const struct rocfft_plan_arguments *arguments);

/* A saturated value is still above the layout's limit, so layout_resolve() rejects it. */
static inline int64_t saturate_to_int64(size_t value) { return value > INT64_MAX ? INT64_MAX : (int64_t)value; }
