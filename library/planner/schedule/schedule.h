/* A finished tree as a list of kernel launches, with their arrays and their arguments. */
#pragma once

#include "library/planner/problem/request.h"
#include "library/planner/search/tree.h"

/* One of the execution's arrays or, in work memory, a part of it. */
struct region {
  enum execution_array array;
  int64_t offset, bytes; /* within work memory */
};

/* In an operator's launch, a kernel argument is the execution's source number `source`, plus an offset if it is a
 * pointer. The kernel may access the bytes in [begin_bytes, end_bytes) from there. */
struct argument_binding {
  int argument, source;
  int64_t offset_bytes, begin_bytes, end_bytes;
};

struct kernel_launch {
  const char *name;
  const struct kernel_program *kernel;
  struct region region[SLOT_COUNT]; /* by the kernel's array slot */
  struct region counters;
  int64_t workgroup_count;
  int64_t length; /* for ARGUMENT_LENGTH */
  double sign, scale[2], intermediate_scale;
  double traffic_bytes;
  struct argument_binding *bindings;
  int binding_count;
};

struct schedule {
  int launch_count;
  int filter_launch_count; /* the first launches, which only write the filter's spectrum to work memory */
  struct kernel_launch *launch;
  int64_t work_bytes;
  const char *text; /* the tree, with a line for each node */
};

/* `request` is the resolved problem that the tree was found for. */
struct schedule schedule_create(const struct planner *planner, const struct node *root, const treefft_problem *request);
/* Gives each kernel those of the problem's expressions, by role, that it evaluates. */
void schedule_add_expressions(struct arena *arena, const struct schedule *schedule,
                              const struct expression *const *expressions);
