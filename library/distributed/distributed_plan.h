/* A distributed plan: the field of all ranks, and this rank's executor for the schedule that the ranks chose. */
#pragma once

#include "library/distributed/executor/executor.h"

/* Starts zeroed, except for executor.communicator. */
struct distributed_plan {
  struct arena arena; /* holds the partitions, the redistribution plans and the text */
  struct field field;
  struct executor executor;
  const char *text;
};

struct distributed_request {
  const treefft_problem *problem;
  const treefft_operator *description; /* of a distributed operator */
  const treefft_distribution *distribution;
  const treefft_options *options;
  /* Finds the device that a local plan on device `index` runs on. */
  treefft_status (*find_device)(const struct distributed_request *request, int index, const struct device **device);
};

/* Collective: it fails on all ranks or on none. plan->field has the spec, and this rank's partitions. */
treefft_status distributed_plan_build(struct distributed_plan *plan, const struct distributed_request *request);
/* Adds its exchanges and their bytes. */
void distributed_plan_add_info(const struct distributed_plan *plan, treefft_distributed_info *info);
/* The communicator stays open. */
void distributed_plan_destroy(struct distributed_plan *plan);
