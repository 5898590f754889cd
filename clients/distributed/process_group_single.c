/* A process group of one process, which does not load MPI. */
#include "clients/distributed/process_group.h"

void process_group_initialize(struct process_group *processes) { *processes = (struct process_group){.rank_count = 1}; }
void process_group_finalize(void) {}
void process_group_set_transport(treefft_distribution *distribution) { distribution->transport = nullptr; }
double process_group_sum(double value) { return value; }
double process_group_max(double value) { return value; }
