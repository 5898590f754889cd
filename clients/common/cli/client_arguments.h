/* The command-line arguments that the clients share: one problem, in the notation of rocFFT's clients, and the planning
 * options. */
#pragma once

#include "clients/common/cli/flags.h"

struct client_arguments {
  bool has_problem, has_device;
  /* `problem` is `stated` after resolution. Without a problem, `stated` still has the kind and any batch size. */
  treefft_problem stated, problem;
  const char *kind; /* the argument of --kind, or null */
  treefft_options options;
  int precision; /* a treefft_precision, or -1 if none was given */
  bool ramp;     /* the input is a ramp, not random */
  bool print_plan;
  int64_t seed, device, threads, verbose;
};

/* Exits the process after --help or --version, and after reporting invalid arguments or environment variables. */
void parse_client_arguments(struct client_arguments *arguments, int argc, char **argv, const char *usage,
                            const struct flag *client_flags);
/* Prints error_get_message() as a usage error, and exits with EXIT_USAGE. */
[[noreturn]] void exit_with_usage_error(void);
/* Prints the error message if `status` is a failure or standard output could not be written. Returns the exit status.
 */
int report_exit_status(treefft_status status);

/* Selects the device of --device for the calling thread, and describes it in `device`. */
treefft_status select_requested_device(const struct client_arguments *arguments, treefft_device_info *device);
bool device_is_cpu(const treefft_device_info *device);
