/* Parses the flags that the clients share, and builds the problem that they describe. */
#include "clients/common/cli/client_arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/status.h"
#include "shared/profiles/profile.h"
#include "shared/support/keyword.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

struct array_flags {
  int type;
  struct integer_list strides, distance, offsets, sizes, shape;
};

struct problem_flags {
  const char *token;
  struct integer_list lengths, axes, start;
  int kind, norm, sample, filter_form;
  bool out_of_place, callbacks, sources, window, centred, power, filter_per_item, correlate, linear;
  int64_t batch;
  double scale;
  struct array_flags arrays[ARRAY_FILTER + 1];
};

static treefft_status set_array_layout(treefft_problem *problem, enum array_role name,
                                       const struct array_flags *flags) {
  if (flags->type >= 0)
    TRY(token_set_type(problem, name, (enum token_type)flags->type));
  if (flags->distance.count > 1)
    return FAIL_ARGUMENT("--%cdist takes one number, not %d", "iof"[name], flags->distance.count);
  token_get_layout(problem, name)->batch_stride = flags->distance.values[0];
  TRY(token_set_strides(problem, name, flags->strides.values, flags->strides.count));
  return token_set_offsets(problem, name, flags->offsets.values, flags->offsets.count);
}

static treefft_status set_sizes(treefft_problem *problem, const struct problem_flags *flags) {
  static const char *const names[] = {"--ishape", "--oshape", "--fshape"};
  for (enum array_role name = ARRAY_INPUT; name <= ARRAY_FILTER; name++) {
    const struct integer_list *shape = &flags->arrays[name].shape;
    TRY(token_set_sizes(problem, token_get_layout(problem, name)->shape, shape->values, shape->count, names[name]));
  }
  return token_set_sizes(problem, problem->start, flags->start.values, flags->start.count, "--start");
}

static treefft_status build_problem(const struct problem_flags *flags, struct client_arguments *arguments) {
  treefft_problem *problem = &arguments->stated;
  const int precision = arguments->precision;
  *problem = (treefft_problem){.kind = (treefft_kind)flags->kind,
                               .precision = precision < 0 ? TREEFFT_SINGLE : (treefft_precision)precision,
                               .rank = flags->lengths.count,
                               .batch = (size_t)MAX(flags->batch, 1),
                               .in_place = !flags->out_of_place,
                               .scale = flags->scale,
                               .input.callback = flags->callbacks,
                               .output.callback = flags->callbacks,
                               .norm = (treefft_norm)flags->norm,
                               .sample = (treefft_sample)flags->sample,
                               .window = flags->window,
                               .centred = flags->centred,
                               .power = flags->power,
                               .filter_form = (treefft_filter_form)flags->filter_form,
                               .filter_per_item = flags->filter_per_item,
                               .correlate = flags->correlate,
                               .linear = flags->linear};
  if (flags->scale == 0)
    return FAIL_ARGUMENT("--scalefactor cannot be zero");
  for (int axis = 0; axis < problem->rank; axis++) {
    if (flags->lengths.values[axis] < 1)
      return FAIL_ARGUMENT("--length must be at least 1, not %" PRId64, flags->lengths.values[axis]);
    problem->shape[axis] = (size_t)flags->lengths.values[axis];
  }
  for (int i = 0; i < flags->axes.count; i++) {
    if (flags->axes.values[i] < 0 || flags->axes.values[i] >= problem->rank)
      return FAIL_ARGUMENT("--axes must lie between 0 and %d, not at %" PRId64, problem->rank - 1,
                           flags->axes.values[i]);
    problem->axes |= 1U << flags->axes.values[i];
  }
  if (arguments->kind)
    TRY(token_set_kind(problem, arguments->kind));
  for (enum array_role name = ARRAY_INPUT; flags->sources && name <= ARRAY_OUTPUT; name++)
    token_set_source(problem, name);
  TRY(set_sizes(problem, flags));
  for (enum array_role name = ARRAY_INPUT; name <= ARRAY_FILTER; name++)
    TRY(set_array_layout(problem, name, &flags->arrays[name]));
  return TREEFFT_SUCCESS;
}

/* The clients size their own buffers, so --isize and --osize are only checked against the layout. */
static treefft_status check_sizes(const treefft_problem *problem, enum array_role name,
                                  const struct integer_list *sizes) {
  const int64_t end = layout_get_array(problem, name).end;
  for (int i = 0; i < sizes->count; i++)
    if (sizes->values[i] < end)
      return FAIL_ARGUMENT("--%s %" PRId64 " is too small: the data takes %" PRId64 " elements",
                           name == ARRAY_INPUT ? "isize" : "osize", sizes->values[i], end);
  return TREEFFT_SUCCESS;
}

static treefft_status parse_problem(const struct problem_flags *flags, struct client_arguments *arguments) {
  arguments->has_problem = flags->token || flags->lengths.count;
  if (!arguments->has_problem) {
    arguments->stated = (treefft_problem){.kind = (treefft_kind)flags->kind, .rank = 1, .batch = (size_t)flags->batch};
    return arguments->kind ? token_set_kind(&arguments->stated, arguments->kind) : TREEFFT_SUCCESS;
  }
  if (flags->token && flags->lengths.count)
    return FAIL_ARGUMENT("give --token or --length, not both");
  TRY(flags->token ? token_parse_unresolved(flags->token, &arguments->stated) : build_problem(flags, arguments));
  arguments->problem = arguments->stated;
  TRY(layout_resolve(&arguments->problem));
  TRY(check_sizes(&arguments->problem, ARRAY_INPUT, &flags->arrays[ARRAY_INPUT].sizes));
  return check_sizes(&arguments->problem, ARRAY_OUTPUT, &flags->arrays[ARRAY_OUTPUT].sizes);
}

/* A token of rocFFT's clients may end with groups that are not part of the problem. If the client has the equivalent
 * flag, this sets that flag and removes the group from the token. */
static treefft_status move_group_to_flag(char *token, const char *group_prefix, char *flag_name,
                                         const struct flag *client_flags) {
  char *const group = strstr(token, group_prefix);
  for (const struct flag *flag = client_flags; group && flag->name; flag++)
    if (strcmp(flag->name, flag_name + strlen("--")) == 0) {
      *group = '\0';
      char *words[] = {program_invocation_name, flag_name, group + strlen(group_prefix), nullptr};
      return flags_parse(3, words, client_flags, (struct flag[]){{}});
    }
  return TREEFFT_SUCCESS;
}

/* The library checks these variables only when it selects a device, which not every run does. */
static treefft_status check_environment(void) {
  static const char *const backends[] = {"hip", "cuda", "cpu", nullptr};
  const char *const backend = getenv("TREEFFT_BACKEND");
  const char *const profile = getenv("TREEFFT_PROFILE");
  if (backend && *backend && find_keyword(backends, backend, strlen(backend)) < 0)
    return FAIL_ARGUMENT("TREEFFT_BACKEND is \"%s\", but must be hip, cuda or cpu", backend);
  if (profile && *profile && !profile_find(profile))
    return FAIL_ARGUMENT("TREEFFT_PROFILE is \"%s\", but must name a device profile, such as gfx90a or sm_90", profile);
  return TREEFFT_SUCCESS;
}

void exit_with_usage_error(void) {
  fprintf(stderr, "%s: %s (see --help)\n", program_invocation_short_name, error_get_message());
  exit(EXIT_USAGE);
}

int report_exit_status(treefft_status status) {
  if (!status && (fflush(stdout) != 0 || ferror(stdout)))
    status = FAIL(TREEFFT_STORAGE_ERROR, "cannot write to standard output");
  if (status)
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, error_get_message());
  return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

void parse_client_arguments(struct client_arguments *arguments, int argc, char **argv, const char *usage,
                            const struct flag *client_flags) {
  *arguments = (struct client_arguments){.precision = -1, .seed = 1, .device = -1, .threads = get_core_count()};
  struct problem_flags flags = {.scale = 1, .arrays = {{.type = -1}, {.type = -1}, {.type = -1}}};
  struct array_flags *in = &flags.arrays[ARRAY_INPUT];
  struct array_flags *out = &flags.arrays[ARRAY_OUTPUT];
  struct array_flags *filter = &flags.arrays[ARRAY_FILTER];
  treefft_options *options = &arguments->options;
  bool use_double = false, help = false, version = false;
  int generator = 0;
  const struct flag common_flags[] = {
      {"token", 0, FLAG_TEXT, &flags.token, "TOKEN", "the whole problem as one word"},
      {"length", 0, FLAG_LIST, &flags.lengths, "N...", "lengths, slowest axis first"},
      {"axes", 0, FLAG_LIST, &flags.axes, "N...", "the transformed axes, from 0 (all)"},
      {"transformType", 't', FLAG_CHOICE, &flags.kind, "0|1|2|3",
       "complex forward, inverse; real forward, inverse (0)"},
      {"kind", 0, FLAG_TEXT, &arguments->kind, "KIND",
       "c2c, c2c-inverse, r2c, c2r, convolve, convolve-real, dct1 to dst4, or dct2,dst1 by axis"},
      {"precision", 0, FLAG_CHOICE, &arguments->precision, "single|double|half|bfloat16",
       "precision (single); with many problems, selects those of this precision"},
      {"double", 0, FLAG_ON, &use_double, nullptr, "--precision double"},
      {"notInPlace", 'o', FLAG_ON, &flags.out_of_place, nullptr, "out of place"},
      {"batchSize", 'b', FLAG_POSITIVE, &flags.batch, "N", "number of transforms (1)"},
      {"itype", 0, FLAG_CHOICE, &in->type, "0|1|2|3|4",
       "complex interleaved, planar; real; Hermitian interleaved, planar"},
      {"otype", 0, FLAG_CHOICE, &out->type, "0|1|2|3|4", "the same for the output"},
      {"istride", 0, FLAG_LIST, &in->strides, "N...", "input strides; a short list gives the fastest axes"},
      {"ostride", 0, FLAG_LIST, &out->strides, "N...", "output strides"},
      {"idist", 0, FLAG_LIST, &in->distance, "N", "input distance between transforms"},
      {"odist", 0, FLAG_LIST, &out->distance, "N", "output distance"},
      {"ioffset", 0, FLAG_LIST, &in->offsets, "N...", "input offset"},
      {"ooffset", 0, FLAG_LIST, &out->offsets, "N...", "output offset"},
      {"isize", 0, FLAG_LIST, &in->sizes, "N...", "elements that the input must fit in"},
      {"osize", 0, FLAG_LIST, &out->sizes, "N...", "elements that the output must fit in"},
      {"scalefactor", 0, FLAG_REAL, &flags.scale, "X", "multiplies the output (1)"},
      {"callback", 0, FLAG_ON, &flags.callbacks, nullptr, "load and store through callbacks"},
      {"source", 0, FLAG_ON, &flags.sources, nullptr, "load and store through callbacks given as source"},
      {"norm", 0, FLAG_CHOICE, &flags.norm, "none|backward|ortho|forward", "NumPy's normalisations (none)"},
      {"sample", 0, FLAG_CHOICE, &flags.sample, "float|int8|uint8|int16|uint16", "the input's scalars (float)"},
      {"window", 0, FLAG_ON, &flags.window, nullptr, "multiply the input by a window"},
      {"ishape", 0, FLAG_LIST, &in->shape, "N...", "stored input elements, by axis; the rest are zeros"},
      {"oshape", 0, FLAG_LIST, &out->shape, "N...", "output elements that are kept, by axis"},
      {"start", 0, FLAG_LIST, &flags.start, "N...", "the element of the result that the output starts at"},
      {"centred", 0, FLAG_ON, &flags.centred, nullptr, "put frequency zero in the middle"},
      {"power", 0, FLAG_ON, &flags.power, nullptr, "give the squared modulus"},
      {"correlate", 0, FLAG_ON, &flags.correlate, nullptr, "correlate with the filter"},
      {"linear", 0, FLAG_ON, &flags.linear, nullptr, "convolve without wrapping round"},
      {"filter-form", 0, FLAG_CHOICE, &flags.filter_form, "data|spectrum|real-spectrum",
       "how the filter is given (data)"},
      {"filter-per-item", 0, FLAG_ON, &flags.filter_per_item, nullptr, "a filter for each transform, not one for all"},
      {"fshape", 0, FLAG_LIST, &filter->shape, "N...", "the filter's shape, as data"},
      {"fstride", 0, FLAG_LIST, &filter->strides, "N...", "the filter's strides"},
      {"fdist", 0, FLAG_LIST, &filter->distance, "N", "the distance between filters"},
      {"foffset", 0, FLAG_LIST, &filter->offsets, "N", "the filter's offset"},
      {"inputGen", 'g', FLAG_CHOICE, &generator, "0|1|2|3", "random input (0, 1) or a ramp (2, 3)"},
      {"seed", 0, FLAG_NATURAL, &arguments->seed, "N", "seed of all random values (1)"},
      {"scheme", 0, FLAG_TEXT, &options->scheme, "NAME", "force the plan's root scheme, e.g. 3D_TRTRTR"},
      {"profile", 0, FLAG_TEXT, &options->profile, "NAME", "CPU back end: plan as for this device, e.g. gfx90a"},
      {"checked", 0, FLAG_ON, &options->checked, nullptr, "CPU back end: check every access and barrier"},
      {"may-overwrite-input", 0, FLAG_ON, &options->may_overwrite_input, nullptr, "let plans use the input as scratch"},
      {"print-plan", 0, FLAG_ON, &arguments->print_plan, nullptr, "print each plan's tree"},
      {"device", 0, FLAG_NATURAL, &arguments->device, "N", "device index (0)"},
      {"jobs", 'j', FLAG_POSITIVE, &arguments->threads, "N", "threads for planning and checking (all cores)"},
      {"verbose", 0, FLAG_NATURAL, &arguments->verbose, "N", "above 0, print details"},
      {"version", 0, FLAG_ON, &version, nullptr, "print the library's version"},
      {"help", 'h', FLAG_ON, &help, nullptr, "print this help"},
      {0}};
  if (flags_parse(argc, argv, client_flags, common_flags))
    exit_with_usage_error();
  if (help) {
    printf("%s\n\n", usage);
    flags_print(client_flags);
    printf("\nThe problem and its plan:\n");
    flags_print(common_flags);
  }
  if (version)
    printf("treefft %s\n", treefft_version());
  if (help || version)
    exit(EXIT_SUCCESS);
  if (use_double)
    arguments->precision = TREEFFT_DOUBLE;
  arguments->has_device = arguments->device >= 0;
  arguments->device = MAX(arguments->device, 0);
  arguments->ramp = generator >= 2;
  arguments->threads = MIN(arguments->threads, PARALLEL_MAX_THREADS);
  char *const token = (char *)flags.token; /* it points into argv */
  if (token && (move_group_to_flag(token, "_autoallocation_", "--auto_allocation", client_flags) ||
                move_group_to_flag(token, "_multigpu_", "--ngpus", client_flags)))
    exit_with_usage_error();
  if (check_environment() || parse_problem(&flags, arguments))
    exit_with_usage_error();
  /* Line buffering shows progress even when the output is a pipe. */
  setvbuf(stdout, nullptr, _IOLBF, 0);
}

treefft_status select_requested_device(const struct client_arguments *arguments, treefft_device_info *device) {
  TRY(wrap_library_error(treefft_device_set((int)MIN(arguments->device, INT_MAX))));
  *device = (treefft_device_info){0};
  return wrap_library_error(treefft_device_get(device));
}

bool device_is_cpu(const treefft_device_info *device) { return strcmp(device->backend, "cpu") == 0; }
