/* Lays out an operator's work memory, and joins the launches of its passes. Work memory has two buffers that the
 * intermediates alternate between, then the partial totals, and then what the passes' own trees need. */
#include "library/planner/operator/operator_schedule.h"

#include <inttypes.h>
#include <string.h>

#include "generator/expression/evaluate.h"
#include "library/planner/operator/pass_search.h"

/* A kernel needs this many arguments for its tables. */
constexpr int MIN_TABLE_ARGUMENTS = 12;
constexpr int OUTPUT_BUFFER = 2;

struct operator_scheduler {
  const struct planner *planner;
  const struct operator_model *model;
  int64_t tree_work_offset;
  struct schedule schedule;
  struct text text;
};

static bool writes_work_memory(const struct operator_pass *pass) {
  return pass->intermediate && pass->intermediate->data.source != SOURCE_SENT;
}

/* The intermediates that a run of in-place passes takes to the output can be there from the start, unless the first
 * pass would overwrite the inputs with them. */
static bool can_use_output(const struct operator_model *model, const struct operator_pass *last) {
  const struct operator_pass *pass = last;
  while (pass->is_in_place && pass->previous)
    pass = pass->previous;
  return !writes_work_memory(last) && (pass->previous || pass->is_in_place || !model->description->in_place);
}

/* Returns the bytes that it has laid out. */
static int64_t assign_work_memory(const struct operator_model *model, const struct operator_pass *last) {
  int64_t buffer_bytes[OUTPUT_BUFFER + 1] = {};
  int buffer = 1;
  const struct grid_array *output = nullptr;
  for (const struct operator_pass *pass = last, *next = nullptr; pass; next = pass, pass = pass->previous) {
    if (!writes_work_memory(pass))
      continue;
    if (next && next->is_in_place && can_use_output(model, next)) {
      buffer = OUTPUT_BUFFER;
      output = next->array[STORE];
    } else if (!next || !next->is_in_place || !next->intermediate) {
      buffer = !buffer;
    }
    if (pass->intermediate->overlay)
      pass->intermediate->data.end_bytes = pass->intermediate->overlay->tail_bytes;
    if (buffer == OUTPUT_BUFFER)
      pass->intermediate->data = output->data;
    else
      pass->intermediate->data.offset_bytes = buffer;
    buffer_bytes[buffer] =
        maximum(buffer_bytes[buffer], round_up(pass->intermediate->data.end_bytes, BUFFER_ALIGNMENT));
  }
  int64_t bytes = buffer_bytes[0] + buffer_bytes[1];
  for (const struct operator_pass *pass = last; pass; pass = pass->previous) {
    if (pass->intermediate)
      pass->intermediate->data.offset_bytes *= buffer_bytes[0];
    if (pass->partials) {
      pass->partials->offset_bytes = bytes;
      bytes += round_up(pass->partials->end_bytes, BUFFER_ALIGNMENT);
    }
  }
  return bytes;
}

static void add_binding(struct kernel_launch *launch, int argument, const struct operator_argument *source) {
  launch->bindings[launch->binding_count++] =
      (struct argument_binding){argument, source->source, source->offset_bytes, source->begin_bytes, source->end_bytes};
}

/* Binds the pass's arguments from number `first` on. */
static void bind_arguments(const struct operator_scheduler *scheduler, struct kernel_launch *launch,
                           const struct operator_pass *pass, int first) {
  if (pass->arguments.count > MAX_TABLES - MIN_TABLE_ARGUMENTS)
    arena_fail(scheduler->model->arena, TREEFFT_UNSUPPORTED,
               "a kernel of the operator takes %d arrays, maps and scalars; the limit is %d", pass->arguments.count,
               MAX_TABLES - MIN_TABLE_ARGUMENTS);
  for (int a = first; a < pass->arguments.count; a++)
    add_binding(launch, expression_get_argument_slot(a), pass->arguments.argument[a]);
}

static void append_launch(struct operator_scheduler *scheduler, const struct operator_pass *pass,
                          struct kernel_launch launch) {
  launch.bindings = ARENA_NEW(scheduler->model->arena, struct argument_binding, SLOT_COUNT + 2 + MAX_KERNEL_ARGUMENTS);
  for (int slot = 0; slot < SLOT_COUNT; slot++) {
    struct region *const region = &launch.region[slot];
    const struct grid_array *const array = region->array <= EXECUTION_OUTPUT ? pass->array[region->array] : nullptr;
    if (array)
      add_binding(&launch, ARGUMENT_POINTER + slot, &(array->overlay ? array->overlay->host : array)->data);
    if (region->array == EXECUTION_WORK)
      region->offset += scheduler->tree_work_offset;
    else
      *region = (struct region){.array = EXECUTION_WORK};
  }
  for (enum io_side side = LOAD; side <= STORE; side++)
    if (pass->array[side] && pass->array[side]->overlay)
      add_binding(&launch, ARGUMENT_POINTER + get_overlay_tail_slot(side), &pass->array[side]->data);
  launch.counters.offset += scheduler->tree_work_offset;
  if (launch.kernel->config.mode != FUSION_CLEAR_COUNTERS)
    bind_arguments(scheduler, &launch, pass, 0);

  struct schedule *const schedule = &scheduler->schedule;
  struct kernel_launch *const launches =
      ARENA_NEW(scheduler->model->arena, struct kernel_launch, schedule->launch_count + 1);
  if (schedule->launch)
    memcpy(launches, schedule->launch, (size_t)schedule->launch_count * sizeof *launches);
  launches[schedule->launch_count++] = launch;
  schedule->launch = launches;
}

static void append_tree(struct operator_scheduler *scheduler, const struct operator_pass *pass) {
  const treefft_problem unscaled = {.precision = scheduler->model->description->precision, .scale = 1};
  struct schedule schedule = schedule_create(scheduler->planner, pass->tree, &unscaled);
  schedule_add_expressions(scheduler->model->arena, &schedule, pass->expression);
  for (int i = 0; i < schedule.launch_count; i++)
    append_launch(scheduler, pass, schedule.launch[i]);
  scheduler->schedule.work_bytes =
      maximum(scheduler->schedule.work_bytes, scheduler->tree_work_offset + schedule.work_bytes);
  text_append_lines(&scheduler->text, "    ", schedule.text);
}

static void append_map_reduce(struct operator_scheduler *scheduler, const struct operator_pass *pass) {
  struct arena *const arena = scheduler->model->arena;
  const struct reduction_shape *const shape = &pass->config.reduction;
  const struct kernel_program *const program = kernel_program_create(arena, &pass->config, nullptr, nullptr);
  append_launch(scheduler, pass,
                (struct kernel_launch){.name = pass->name,
                                       .kernel = kernel_program_add_expressions(arena, program, pass->expression),
                                       .region[SLOT_OUTPUT].array = EXECUTION_OUTPUT,
                                       .workgroup_count = reduction_count_workgroups(shape),
                                       .traffic_bytes = pass->traffic_bytes});
  text_append(&scheduler->text,
              "    CS_%s outputs %" PRId64 " terms %" PRId64 " chunks %" PRId64 " threads %" PRId32 "\n", pass->name,
              shape->output_count, shape->term_count, shape->chunk_count, pass->config.thread_count);
}

static void attach_map_reduce(struct operator_scheduler *scheduler, const struct operator_pass *pass) {
  struct kernel_launch *const launch = &scheduler->schedule.launch[scheduler->schedule.launch_count - 1];
  const struct expression *expressions[EXPRESSION_ROLE_COUNT] = {
      [TERM_EXPRESSION] = pass->expression[LOAD_EXPRESSION], [TOTAL_EXPRESSION] = pass->expression[STORE_EXPRESSION]};
  for (enum expression_role role = LOAD_EXPRESSION; role < TERM_EXPRESSION; role++)
    if (launch->kernel->expression_bytes[role])
      expressions[role] = kernel_program_get_expression(launch->kernel, role);
  struct kernel_program *const program =
      kernel_program_add_expressions(scheduler->model->arena, launch->kernel, expressions);
  program->config.reduction = pass->config.reduction;
  launch->kernel = program;
  launch->workgroup_count += kernel_count_attached_workgroups(&program->config);
  bind_arguments(scheduler, launch, pass, pass->inherited_argument_count);
  text_append(&scheduler->text, "    CS_%s outputs %" PRId64 " terms %" PRId64 " in the previous kernel\n", pass->name,
              pass->config.reduction.output_count, pass->config.reduction.term_count);
}

static void append_array_name(struct operator_scheduler *scheduler, const char *prefix,
                              const struct grid_array *array) {
  static const char *const names[] = {[SOURCE_WORK] = "work", [SOURCE_RECEIVED] = "received", [SOURCE_SENT] = "sent"};
  const int source = array ? array->data.source : SOURCE_WORK;
  text_append(&scheduler->text, "%s%s", prefix,
              !array                  ? "*"
              : source >= SOURCE_WORK ? names[source]
                                      : scheduler->model->array[source].name);
  if (array && array->data.offset_bytes)
    text_append(&scheduler->text, "+%" PRId64, array->data.offset_bytes);
}

static void append_passes(struct operator_scheduler *scheduler, const struct operator_pass *pass) {
  if (pass->previous)
    append_passes(scheduler, pass->previous);
  append_array_name(scheduler, "  CS_PASS ", pass->array[LOAD]);
  append_array_name(scheduler, "->", pass->array[STORE]);
  text_append(&scheduler->text, "\n");
  (pass->tree ? append_tree : pass->is_attached ? attach_map_reduce : append_map_reduce)(scheduler, pass);
}

struct schedule schedule_operator(const struct profile *profile, const struct operator_model *model,
                                  const char *scheme) {
  const bool is_forced = scheme && *scheme;
  if (is_forced && strcmp(scheme, "UNFUSED") != 0)
    arena_fail(model->arena, TREEFFT_UNSUPPORTED, "options.scheme is \"%.200s\"; an operator takes only UNFUSED",
               scheme);
  struct planner *const planner = planner_create(model->arena, profile, nullptr);
  const struct operator_pass *const last = search_operator_passes(planner, model, !is_forced);
  struct operator_scheduler scheduler = {planner, model, assign_work_memory(model, last), .text.arena = model->arena};
  scheduler.schedule.work_bytes = scheduler.tree_work_offset;
  text_append(&scheduler.text, "CS_OPERATOR\n");
  append_passes(&scheduler, last);
  scheduler.schedule.text = scheduler.text.data;
  return scheduler.schedule;
}
