/* Deserializes a plan. At each node it serializes what the planner enumerates, and takes what matches the text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "library/planner/search/search.h"
#include "library/planner/wisdom/key.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "shared/support/integer_math.h"

/* No useful tree is deeper, and a damaged text must not overflow the stack. */
constexpr int MAX_TREE_DEPTH = 12;

struct plan_parser {
  struct planner *planner;
  const char *cursor;
  struct text candidate; /* the serialization that is being compared */
};

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

/* Advances past the prefix if the remaining text starts with it. */
static bool accept(struct plan_parser *parser, const char *prefix) {
  const bool is_found = starts_with(parser->cursor, prefix);
  parser->cursor += is_found ? strlen(prefix) : 0;
  return is_found;
}

struct tiling_match {
  struct plan_parser *parser;
  const struct problem *problem;
  const char *text;
  long thread_count;
  struct stored_pass *best;
  double seconds; /* infinite until a tiling matches */
};

/* Tilings with different steps can have the same text. The cheapest of them is the one that the search would choose. */
static void match_tiling(void *context, const struct tiled_pass *pass, double seconds) {
  struct tiling_match *const match = context;
  struct text *const candidate = &match->parser->candidate;
  if (pass->tiling->thread_count != match->thread_count || seconds >= match->seconds)
    return;
  candidate->length = 0;
  plan_serialize_tiling(candidate, match->problem, pass->tiling);
  if (starts_with(match->text, candidate->data)) {
    stored_pass_assign(match->best, pass);
    match->seconds = seconds;
  }
}

/* Null if the problem has no such tiling. */
static const struct tiled_pass *parse_tiling(struct plan_parser *parser, const struct problem *problem) {
  struct tiling_match match = {.parser = parser, .problem = problem, .text = parser->cursor, .seconds = INFINITY};
  if (!accept(parser, SERIALIZED_TILING_PREFIX))
    return nullptr;
  match.thread_count = strtol(parser->cursor, nullptr, 10);
  parser->cursor += strcspn(parser->cursor, "]");
  if (!accept(parser, "]"))
    return nullptr;
  match.best = ARENA_NEW(parser->planner->arena, struct stored_pass, 1);
  (void)enumerate_tilings(parser->planner->enumerator, problem, TILINGS_STORED, match_tiling, &match);
  return isinf(match.seconds) ? nullptr : &match.best->pass;
}

/* A value that is too large saturates, and is refused later. */
static struct tuning_parameters parse_parameters(struct plan_parser *parser) {
#define X(parameter, name, max_value) " " name " ",
  static const char *const prefixes[PARAMETER_COUNT] = {TUNING_PARAMETERS(X)};
#undef X
  struct tuning_parameters parameters = {};
  for (int p = 0; p < PARAMETER_COUNT; p++)
    for (const bool is_present = accept(parser, prefixes[p]);
         is_present && *parser->cursor >= '0' && *parser->cursor <= '9'; parser->cursor++)
      parameters.value[p] = minimum(10 * parameters.value[p] + (*parser->cursor - '0'), INT32_MAX);
  return parameters;
}

/* Completes a kernel whose passes do the given problems. False if the text does not apply to them. */
static bool parse_kernel(struct plan_parser *parser, const struct problem *const *problems, struct kernel_plan *kernel,
                         double *seconds) {
  const struct profile *const profile = parser->planner->profile;
  for (int p = 0; p < kernel->config.pass_count; p++) {
    kernel->pass[p] = parse_tiling(parser, problems[p]);
    if (!kernel->pass[p])
      return false;
  }
  struct tuning_parameters parameters = parse_parameters(parser);
  if (!kernel_plan_set_defaults(kernel, profile))
    return false;
  *seconds = kernel_plan_estimate_seconds(kernel, profile);
  /* An earlier release allocated local memory in smaller blocks, and so may have counted more resident workgroups. */
  int64_t *const resident = &parameters.value[PARAMETER_RESIDENT_WORKGROUPS];
  const int64_t min_resident = *resident - 1 - *resident / 8;
  while (!kernel_plan_set_parameters(kernel, profile, &parameters))
    if (--*resident < min_resident)
      return false;
  return true;
}

static const struct node *parse_leaf(struct plan_parser *parser, const struct problem *problem) {
  struct kernel_plan kernel = {.config.pass_count = 1};
  double seconds = 0;
  return !problem_is_fused(problem) && parse_kernel(parser, &problem, &kernel, &seconds)
             ? node_create_leaf(parser->planner, problem, &kernel, seconds)
             : nullptr;
}

struct decomposition_match {
  struct plan_parser *parser;
  int depth;
  const struct node *node;
};

static const struct node *parse_node(struct plan_parser *parser, const struct problem *problem, int depth);

static const struct node *parse_fused_kernel(const struct subproblem_search *search, struct plan_parser *parser,
                                             const struct decomposition *decomposition) {
  struct kernel_plan kernel = decomposition_begin_kernel(decomposition, search->problem);
  double seconds = 0;
  return parse_kernel(parser, (const struct problem *const *)decomposition->problem, &kernel, &seconds)
             ? node_create_fused(parser->planner, search->problem, search->scheme->name, decomposition, &kernel,
                                 seconds)
             : nullptr;
}

static const struct node *parse_sequence(const struct subproblem_search *search, struct plan_parser *parser,
                                         const struct decomposition *decomposition, int depth) {
  const struct node *children[MAX_CHILDREN];
  for (int c = 0; c < decomposition->child_count; c++) {
    children[c] =
        accept(parser, SERIALIZED_SEPARATOR) ? parse_node(parser, decomposition->problem[c], depth + 1) : nullptr;
    if (!children[c])
      return nullptr;
  }
  return node_create_sequence(parser->planner, search->problem, search->scheme->name, decomposition, children);
}

/* A child may have been planned as a problem of its own, so it is matched against the wider enumeration that is not
 * within a split. */
static void match_decomposition(struct subproblem_search *search, const struct decomposition *decomposition) {
  struct decomposition_match *const match = search->context;
  struct plan_parser *const parser = match->parser;
  parser->candidate.length = 0;
  for (int c = 0; c < decomposition->child_count; c++)
    key_append_child(&parser->candidate, decomposition->problem[c], decomposition->child[c].buffer[STORE]);
  if (!accept(parser, parser->candidate.data))
    return;
  search->is_complete = true;
  const int split_depth = parser->planner->split_depth;
  parser->planner->split_depth = 0;
  match->node = problem_is_fused(search->problem) ? parse_fused_kernel(search, parser, decomposition)
                                                  : parse_sequence(search, parser, decomposition, match->depth);
  parser->planner->split_depth = split_depth;
}

static const struct scheme *parse_scheme(struct plan_parser *parser) {
  const size_t length = strcspn(parser->cursor, " ");
  for (const struct scheme *scheme = schemes; scheme->propose; scheme++)
    if (scheme->name && strlen(scheme->name) == length && accept(parser, scheme->name))
      return scheme;
  return nullptr;
}

static const struct node *parse_node(struct plan_parser *parser, const struct problem *problem, int depth) {
  if (accept(parser, SERIALIZED_LEAF))
    return parse_leaf(parser, problem);
  const struct scheme *const scheme = parse_scheme(parser);
  struct decomposition_match match = {.parser = parser, .depth = depth};
  struct subproblem_search search = {.planner = parser->planner,
                                     .problem = problem,
                                     .cost_bound = INFINITY,
                                     .on_decomposition = match_decomposition,
                                     .context = &match};
  if (scheme && depth < MAX_TREE_DEPTH)
    search_run_scheme(&search, scheme);
  return match.node;
}

const struct node *plan_deserialize(struct planner *planner, const struct problem *problem, const char *text) {
  struct plan_parser parser = {.planner = planner, .cursor = text, .candidate = {.arena = planner->arena}};
  const struct node *const root = parse_node(&parser, problem, 0);
  return *parser.cursor ? nullptr : root;
}
