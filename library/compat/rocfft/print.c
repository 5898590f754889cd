/* Formats plan arguments as text: trace lines, the bench command, and a plan's parameters. */
#include "library/compat/rocfft/log.h"
#include "library/compat/rocfft/plan_arguments.h"

static const char *const placements[] = {"inplace", "notinplace"};
static const char *const transform_types[] = {"complex_forward", "complex_inverse", "real_forward", "real_inverse"};
static const char *const precisions[] = {"single", "double", "half"};
static const char *const array_types[] = {"complex_interleaved",   "complex_planar",   "real",
                                          "hermitian_interleaved", "hermitian_planar", "unset"};

#define GET_ENUM_NAME(names, value) ((unsigned)(value) < sizeof(names) / sizeof *(names) ? (names)[value] : "unknown")

/* The trace also shows invalid calls, whose count exceeds the stored dimensions. */
static void print_list(FILE *file, const size_t *values, size_t count) {
  for (size_t index = 0; index < count && index < MAX_DIMENSIONS; index++)
    fprintf(file, "%s%zu", index ? " " : "", values[index]);
}

static void print_reversed(FILE *file, const size_t *values, size_t count) {
  while (count--)
    fprintf(file, " %zu", values[count]);
}

static size_t get_offset_count(const struct side_description *side) { return is_planar(side->type) ? 2 : 1; }

void trace_data_layout(const struct rocfft_plan_description_t *description) {
  FILE *const file = log_begin_record(LAYER_TRACE);
  if (!file)
    return;
  fprintf(file, "rocfft_plan_description_set_data_layout,description,%p", (const void *)description);
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct side_description *side = &description->sides[role];
    const char *prefix = role == ARRAY_INPUT ? "in" : "out";
    fprintf(file, ",%s_array_type,%s,%s_offsets,", prefix, GET_ENUM_NAME(array_types, side->type), prefix);
    print_list(file, side->offsets, get_offset_count(side));
    fprintf(file, ",%s_strides,", prefix);
    print_list(file, side->strides, side->stride_count);
    fprintf(file, ",%s_distance,%zu", prefix, side->distance);
  }
  fprintf(file, "\n");
  log_end_record(file);
}

void trace_plan_create(const void *plan, const struct rocfft_plan_arguments *arguments, const void *description) {
  FILE *const file = log_begin_record(LAYER_TRACE);
  if (!file)
    return;
  fprintf(file, "rocfft_plan_create,plan,%p,placement,%s,transform_type,%s,precision,%s,dimensions,%zu,lengths,", plan,
          GET_ENUM_NAME(placements, arguments->placement), GET_ENUM_NAME(transform_types, arguments->transform_type),
          GET_ENUM_NAME(precisions, arguments->precision), arguments->dimensions);
  print_list(file, arguments->lengths, arguments->dimensions);
  fprintf(file, ",number_of_transforms,%zu,description,%p\n", arguments->batch, description);
  log_end_record(file);
}

/* The bench's lists are row-major. */
void log_bench_command(const struct rocfft_plan_arguments *arguments) {
  FILE *const file = log_begin_record(LAYER_BENCH);
  if (!file)
    return;
  fprintf(file, "rocfft-bench --length");
  print_reversed(file, arguments->lengths, arguments->dimensions);
  fprintf(file, " -b %zu%s -t %d --precision %s", arguments->batch,
          arguments->placement == rocfft_placement_inplace ? "" : " -o", (int)arguments->transform_type,
          GET_ENUM_NAME(precisions, arguments->precision));
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct side_description *side = &arguments->description.sides[role];
    const char letter = role == ARRAY_INPUT ? 'i' : 'o';
    fprintf(file, " --%ctype %d --%cstride", letter, (int)side->type, letter);
    print_reversed(file, side->strides, side->stride_count);
    fprintf(file, " --%cdist %zu --%coffset ", letter, side->distance, letter);
    print_list(file, side->offsets, get_offset_count(side));
  }
  if (arguments->description.scale != 1)
    fprintf(file, " --scalefactor %.17g", arguments->description.scale);
  fprintf(file, "\n");
  log_end_record(file);
}

void print_parameters(const struct rocfft_plan_arguments *arguments) {
  record_begin(stdout);
  printf("precision: %s\ntransform type: %s\nresult placement: %s\ndimensions: %zu\nlengths: ",
         GET_ENUM_NAME(precisions, arguments->precision), GET_ENUM_NAME(transform_types, arguments->transform_type),
         GET_ENUM_NAME(placements, arguments->placement), arguments->dimensions);
  print_list(stdout, arguments->lengths, arguments->dimensions);
  printf("\nbatch size: %zu\nscale factor: %.17g\n", arguments->batch, arguments->description.scale);
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct side_description *side = &arguments->description.sides[role];
    const char *prefix = role == ARRAY_INPUT ? "input" : "output";
    printf("%s array type: %s\n%s offset: ", prefix, GET_ENUM_NAME(array_types, side->type), prefix);
    print_list(stdout, side->offsets, get_offset_count(side));
    printf("\n%s strides: ", prefix);
    print_list(stdout, side->strides, side->stride_count);
    printf("\n%s distance: %zu\n", prefix, side->distance);
  }
  record_end(stdout);
}
