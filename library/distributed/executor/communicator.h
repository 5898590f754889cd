/* The ranks of a plan, and the collective operations on them. A single process needs no transport. */
#pragma once

#include "library/distributed/geometry/field.h"

struct communicator {
  treefft_transport transport;
  void *channel; /* null without a transport */
  treefft_member member;
};

/* Converts the result of a transport function to a status. */
treefft_status check_transport_error(const char *error_message);
/* Calls a function of the transport on the communicator's channel, and yields a status. */
#define CALL_TRANSPORT(communicator, function, ...)                                                                    \
  check_transport_error((communicator)->transport.function((communicator)->channel, __VA_ARGS__))

/* The remaining functions are collective. */
treefft_status communicator_open(struct communicator *communicator, const treefft_distribution *distribution);
void communicator_close(const struct communicator *communicator);
/* Gives every rank the status and the error message of the lowest rank that has failed. */
treefft_status communicator_reduce_status(const struct communicator *communicator, treefft_status status);
/* Replaces *flag by its logical AND over all ranks. */
treefft_status communicator_reduce_and(const struct communicator *communicator, bool *flag);
/* Checks that field->spec is equal on all ranks, and replaces this rank's partitions by those of all ranks. */
treefft_status communicator_gather_field(const struct communicator *communicator, struct arena *arena,
                                         struct field *field);
