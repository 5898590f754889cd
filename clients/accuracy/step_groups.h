/* The test groups for convolutions, cosine and sine transforms, padding, cropping and the built-in steps. --kind
 * restricts all of them to one kind. */
#pragma once

#include "clients/accuracy/groups.h"

/* Every kind with each step that applies to it, one step at a time: once, or for each of ranks 1 to 3. */
struct test_group get_step_group(bool every_rank);
/* Random problems. Without --kind, every second one is a plain transform. The others combine steps at random. */
struct test_group get_mixed_group(const struct case_selection *selection);
/* Every 1D length, for the kind of --kind. */
struct test_group get_kind_length_group(const struct case_selection *selection);
