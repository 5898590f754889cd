/* How a baseline library computes a problem: its plain transforms, with separate kernels for the other steps. */
#pragma once

#include "clients/common/buffer.h"
#include "clients/common/vendor_plugin/vendor_plugin.h"

enum { BASELINE_MAX_STAGES = 5 };

/* A transform of the baseline library, or a step if `plan` is null. */
struct baseline_stage {
  void *plan;
  void *input, *output;
  struct baseline_step step;
};

/* Set the first two members and zero the rest. The buffers are reused for the next problem. */
struct baseline_pipeline {
  const struct vendor_plugin *plugin;
  bool estimate_only; /* the pipeline will not be timed */
  int count;          /* zero if the baseline does not support the problem */
  struct baseline_stage stages[BASELINE_MAX_STAGES];
  const char *unsupported_reason;
  size_t work_bytes;
  struct buffer signal, spectrum, twiddles;
};

/* Device pointers to the first elements. Planning and execution may overwrite the input and the output. */
struct operand_pointers {
  void *input, *output;
  const void *filter, *window;
};

/* The problem must be resolved. */
treefft_status baseline_pipeline_plan(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                      struct operand_pointers pointers);
treefft_status baseline_pipeline_run(const struct baseline_pipeline *pipeline, void *work);
/* Destroys the plans, and keeps the buffers. */
void baseline_pipeline_clear(struct baseline_pipeline *pipeline);
void baseline_pipeline_free(struct baseline_pipeline *pipeline);
