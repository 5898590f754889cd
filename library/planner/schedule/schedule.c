/* Traverses a tree in execution order. It builds the kernel programs, lays work memory out as a stack with a node's
 * buffers below those of its children, and distributes the scale over the passes. */
#include "library/planner/schedule/schedule.h"

#include <math.h>

#include "kernels/launch/pipeline.h"
#include "library/planner/schedule/plan_text.h"
#include "library/planner/search/leaf_names.h"
#include "shared/support/integer_math.h"

constexpr int CLEAR_THREAD_COUNT = 256;

struct schedule_builder {
  const struct planner *planner;
  const treefft_problem *request;
  struct schedule schedule;
  struct text text;
  double applied_scale; /* the product of the factors so far */
};

/* What a node inherits from its parent. */
struct node_context {
  struct region buffer[BUFFER_COUNT];
  int64_t free_work_offset;
  int depth;
  bool writes_result;
  double result_scale;
  const struct tile_program *tile; /* if the node is a pass of a fused kernel */
};

static int count_launches(const struct node *node) {
  int count = node->kernel ? 1 + fusion_get_traits(node->kernel->config.mode)->has_task_queue : 0;
  for (int c = 0; c < node->child_count; c++)
    count += count_launches(node->child[c].node);
  return count;
}

static const struct kernel_program *build_kernel_program(const struct schedule_builder *builder,
                                                         const struct node *node) {
  const struct kernel_plan *const kernel = node->kernel;
  struct kernel_program *const program =
      kernel_program_create(builder->planner->arena, &kernel->config,
                            node->problem->operand[LOAD].callback ? &builder->request->input : nullptr,
                            node->problem->operand[STORE].callback ? &builder->request->output : nullptr);
  for (int p = 0; p < kernel->config.pass_count; p++)
    kernel_plan_write_tile(kernel, builder->planner->profile, p, node_get_pass(node, p)->problem, &program->tile[p]);
  return program;
}

static void append_clear_launch(struct schedule_builder *builder, const struct kernel_launch *pipeline) {
  static const struct kernel_config config = {
      .mode = FUSION_CLEAR_COUNTERS, .thread_count = CLEAR_THREAD_COUNT, .resident_workgroups = 1};
  const int64_t counter_count = pipeline_count_counters(&pipeline->kernel->config, pipeline->length);
  builder->schedule.launch[builder->schedule.launch_count++] =
      (struct kernel_launch){.name = leaf_names[NAME_CLEAR],
                             .kernel = kernel_program_create(builder->planner->arena, &config, nullptr, nullptr),
                             .region[SLOT_OUTPUT] = pipeline->counters,
                             .workgroup_count = divide_up(counter_count, CLEAR_THREAD_COUNT),
                             .length = counter_count,
                             .traffic_bytes = (double)pipeline->counters.bytes};
}

static const struct kernel_program *append_launch(struct schedule_builder *builder, const struct child *child,
                                                  const struct node_context *context) {
  const struct node *const node = child->node;
  const struct problem *const problem = node->problem;
  struct kernel_launch launch = {.name = child_get_name(child),
                                 .kernel = build_kernel_program(builder, node),
                                 .region = {[SLOT_INPUT] = context->buffer[BUFFER_INPUT],
                                            [SLOT_OUTPUT] = context->buffer[BUFFER_OUTPUT],
                                            [SLOT_INTERMEDIATE] = context->buffer[node->child[0].buffer[STORE]]},
                                 .counters = context->buffer[BUFFER_COUNTERS],
                                 .workgroup_count = kernel_plan_count_workgroups(node->kernel),
                                 .length = problem->rank ? problem->axis[problem->rank - 1].length : 1,
                                 .sign = builder->request->kind == TREEFFT_C2C_INVERSE ? -1 : 1,
                                 .traffic_bytes = problem_count_bytes(problem)};
  if (problem->rank && problem->axis[problem->rank - 1].kind == AXIS_SERIAL) /* the cost model counts iterations */
    launch.workgroup_count /= launch.length;
  for (int slot = SLOT_AUXILIARY; slot < SLOT_COUNT; slot++)
    launch.region[slot] = context->buffer[get_auxiliary_buffer(slot)];
  if (fusion_get_traits(node->kernel->config.mode)->has_task_queue) {
    launch.length = problem_count_items(problem);
    append_clear_launch(builder, &launch);
  }
  builder->schedule.launch[builder->schedule.launch_count++] = launch;
  return launch.kernel;
}

/* The scale of 16-bit intermediates, a power of two. Their modulus is at most the greatest of the unscaled result, and
 * a modulus is less than twice the greater part. So they cannot overflow if the result does not. */
static double get_intermediate_scale(double final_scale) {
  int exponent = 0;
  (void)frexp(final_scale, &exponent);
  return ldexp(0.25, exponent);
}

/* Gives the latest launch the factor that one of its passes applies to its output. */
static void set_scale(struct schedule_builder *builder, const struct operand *output,
                      const struct node_context *context) {
  const bool writes_result = context->writes_result;
  struct kernel_launch *const launch = &builder->schedule.launch[builder->schedule.launch_count - 1];
  const double scale = writes_result ? context->result_scale : get_intermediate_scale(builder->request->scale);
  const double factor = scale / builder->applied_scale;
  builder->applied_scale = scale;
  if (output->space == SPACE_INTERMEDIATE) {
    launch->intermediate_scale = factor;
  } else {
    launch->scale[0] = factor;
    launch->scale[1] = factor * (writes_result ? launch->sign : 1);
  }
}

static struct node_context make_child_context(const struct node_context *parent, const struct child *child) {
  struct node_context context = *parent;
  context.buffer[BUFFER_INPUT] = parent->buffer[child->buffer[LOAD]];
  context.buffer[BUFFER_OUTPUT] = parent->buffer[child->buffer[STORE]];
  if (child->replaced_slot)
    context.buffer[get_auxiliary_buffer(child->replaced_slot)] = parent->buffer[BUFFER_TEMPORARY];
  if (child->extra_scale)
    context.result_scale *= child->extra_scale;
  context.depth++;
  return context;
}

static void schedule_node(struct schedule_builder *builder, const struct child *child, struct node_context context) {
  const struct node *const node = child->node;
  for (int b = BUFFER_TEMPORARY; b < BUFFER_AUXILIARY; b++) {
    context.buffer[b] = (struct region){EXECUTION_WORK, context.free_work_offset, node->buffer_bytes[b]};
    context.free_work_offset += node->buffer_bytes[b];
  }
  if (node->kernel)
    context.tile = append_launch(builder, child, &context)->tile;
  plan_text_append_node(&builder->text, child, context.depth, context.buffer, node->pass ? context.tile : nullptr);
  if (node->pass && operand_find_op(&node->problem->operand[STORE], IO_SCALE))
    set_scale(builder, &node->problem->operand[STORE], &context);

  for (int c = 0; c < node->child_count; c++) {
    struct node_context child_context = make_child_context(&context, &node->child[c]);
    child_context.writes_result = context.writes_result && c == node->child_count - 1;
    child_context.tile = node->kernel ? &context.tile[c] : nullptr;
    if (node->child[c].replaced_slot)
      builder->schedule.filter_launch_count = builder->schedule.launch_count;
    schedule_node(builder, &node->child[c], child_context);
  }
}

struct schedule schedule_create(const struct planner *planner, const struct node *root,
                                const treefft_problem *request) {
  struct schedule_builder builder = {
      .planner = planner, .request = request, .text = {.arena = planner->arena}, .applied_scale = 1};
  builder.schedule.launch = ARENA_NEW(planner->arena, struct kernel_launch, count_launches(root));
  builder.schedule.work_bytes = root->work_bytes;
  struct node_context context = {
      .buffer = {[BUFFER_INPUT].array = EXECUTION_INPUT, [BUFFER_OUTPUT].array = EXECUTION_OUTPUT},
      .writes_result = true,
      .result_scale = request_get_scale(request)};
  for (int slot = SLOT_AUXILIARY; slot < SLOT_COUNT; slot++)
    context.buffer[get_auxiliary_buffer(slot)].array = slot;
  schedule_node(&builder, &(struct child){.node = root}, context);
  builder.schedule.text = builder.text.data;
  return builder.schedule;
}

void schedule_add_expressions(struct arena *arena, const struct schedule *schedule,
                              const struct expression *const *expressions) {
  for (struct kernel_launch *launch = schedule->launch; launch < schedule->launch + schedule->launch_count; launch++) {
    const struct expression *used[EXPRESSION_ROLE_COUNT] = {};
    for (int p = 0; p < launch->kernel->config.pass_count; p++) {
      const struct tile_program *const tile = &launch->kernel->tile[p];
      for (int role = 0; role <= STAGE_EXPRESSION; role++)
        if (role == STAGE_EXPRESSION ? tile->pointwise.kind == POINTWISE_EXPRESSION
                                     : operand_has_expression(&tile->operand[role]))
          used[role] = expressions[role];
    }
    if (used[LOAD_EXPRESSION] || used[STORE_EXPRESSION] || used[STAGE_EXPRESSION])
      launch->kernel = kernel_program_add_expressions(arena, launch->kernel, used);
  }
}
