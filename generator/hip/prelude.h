/* The device source in prelude/, which holds every difference between vendors. embed_prelude.cmake embeds each file
 * NAME.hip as prelude_sources[PRELUDE_NAME]. */
#pragma once

/* Parts are emitted in this order, so a part may use the definitions of those before it. */
enum prelude_part {
  PRELUDE_KERNEL,
  PRELUDE_FMA,
  PRELUDE_REAL_FUNCTIONS,
  PRELUDE_ORDERING,
  PRELUDE_PACKED,
  PRELUDE_HALF,
  PRELUDE_BFLOAT16,
  PRELUDE_METHOD,
  PRELUDE_READ_ONLY,
  PRELUDE_STREAMING,
  PRELUDE_COHERENT,
  PRELUDE_CACHE_HINTS,
  PRELUDE_LOCAL_MEMORY,
  PRELUDE_SPECULATION,
  PRELUDE_BARRIER,
  PRELUDE_CLUSTER_EXCHANGE,
  PRELUDE_FETCH_INCREMENT,
  PRELUDE_SIGNAL,
  PRELUDE_WAIT,
  PRELUDE_CALLEE_REGISTERS,
  PRELUDE_INTERPRETER,
  /* These follow the kernel, with the source of its callbacks. */
  PRELUDE_CALLBACK_DIAGNOSTICS,
  PRELUDE_CALLBACK_COMPLEX,
  PRELUDE_LINKED_CALLBACK,
  PRELUDE_PART_COUNT
};

extern const char *const prelude_sources[PRELUDE_PART_COUNT];
