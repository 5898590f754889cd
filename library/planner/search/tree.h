/* The tree of a plan. A node is either one kernel, or runs its children in turn. Nodes are immutable, so equal problems
 * share them. */
#pragma once

#include "library/planner/search/planner.h"
#include "library/planner/tiling/kernel_plan.h"

/* The memory that a node has, and passes to its children. It owns the temporaries and the counters. */
enum node_buffer : int8_t {
  BUFFER_INPUT,
  BUFFER_OUTPUT,
  BUFFER_TEMPORARY, /* the first of two */
  BUFFER_COUNTERS = BUFFER_TEMPORARY + 2,
  BUFFER_AUXILIARY, /* the array in SLOT_AUXILIARY, followed by those in the later slots */
  BUFFER_COUNT = BUFFER_AUXILIARY + SLOT_COUNT - SLOT_AUXILIARY
};

constexpr int MAX_CHILDREN = 6;
constexpr int64_t BUFFER_ALIGNMENT = 256;

static inline enum node_buffer get_auxiliary_buffer(enum array_slot slot) {
  return BUFFER_AUXILIARY + slot - SLOT_AUXILIARY;
}

struct child {
  const struct node *node;
  enum node_buffer buffer[2]; /* by side: which of the parent's buffers it reads and writes */
  /* If not zero, the child has the parent's first temporary in this auxiliary slot. It inherits the others. */
  enum array_slot replaced_slot;
  double extra_scale;    /* if not zero, the child's result needs this factor besides the parent's scale */
  const char *leaf_name; /* null, or the child's name if it turns out to be a leaf */
};

/* A way to divide a problem into child problems. The children have no nodes yet. */
struct decomposition {
  int child_count;
  struct problem *problem[MAX_CHILDREN];
  struct child child[MAX_CHILDREN];
  int64_t buffer_bytes[BUFFER_AUXILIARY]; /* of the temporaries */
};

struct node {
  const struct problem *problem;
  const char *name;
  double seconds;                         /* by the cost model */
  int64_t buffer_bytes[BUFFER_AUXILIARY]; /* of the buffers that it owns */
  int64_t work_bytes;                     /* those, plus the most that a child needs */
  int child_count;
  struct child child[MAX_CHILDREN];
  const struct kernel_plan *kernel; /* if the node is one kernel. The children of a fused kernel are its passes */
  const struct tiled_pass *pass;    /* if the node is a leaf: an unfused kernel, or one pass of a fused kernel */
};

/* These copy their arguments into the planner's arena, except for the passes and the children's nodes. */
/* A node that runs `children`, which solve the decomposition's problems. */
const struct node *node_create_sequence(struct planner *planner, const struct problem *problem, const char *name,
                                        const struct decomposition *decomposition, const struct node *const *children);
/* An unfused kernel. */
const struct node *node_create_leaf(struct planner *planner, const struct problem *problem,
                                    const struct kernel_plan *kernel, double seconds);
/* A fused kernel whose passes do the decomposition's problems. Null if it has too many workgroups for one launch. */
const struct node *node_create_fused(struct planner *planner, const struct problem *problem, const char *name,
                                     const struct decomposition *decomposition, const struct kernel_plan *kernel,
                                     double seconds);
/* A kernel node with other tuning parameters. Null if they do not fit the device. */
const struct node *node_with_parameters(struct planner *planner, const struct node *node,
                                        const struct tuning_parameters *parameters);
/* A sequence node with other nodes for its children. */
const struct node *node_with_children(struct planner *planner, const struct node *node,
                                      const struct node *const *children);

/* Whether two trees of one planner give the same launches. */
bool trees_are_equal(const struct node *a, const struct node *b);

/* The plan of a fused kernel for a decomposition, as yet without passes. */
struct kernel_plan decomposition_begin_kernel(const struct decomposition *decomposition, const struct problem *problem);

/* The leaf of one pass of a kernel node. */
static inline const struct node *node_get_pass(const struct node *node, int pass) {
  return node->pass ? node : node->child[pass].node;
}

static inline const char *child_get_name(const struct child *child) {
  return child->leaf_name && child->node->pass ? child->leaf_name : child->node->name;
}
