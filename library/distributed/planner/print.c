/* Prints a schedule list as one tree: its stages and exchanges, each partition's passes, and their local plans. */
#include <inttypes.h>

#include "library/distributed/planner/rank_schedule.h"

static void print_axes(struct text *text, const struct field *field, uint32_t axes) {
  static const char *const names[2][BOX_AXES] = {{"batch", "0", "1", "2"}, {"batch", "0a", "0b", ""}};
  for (int a = 0; a < BOX_AXES; a++)
    if (has_axis(axes, a))
      text_append(text, " %s", names[field->split_length != 0][a]);
}

static void print_stage(struct text *text, const struct redistribution_plan *plan,
                        const struct redistribution_stage *stage) {
  static const char *const decomposition_names[] = {"WHOLE", "SLABS", "PENCILS", "BRICKS", "BRICKS"};
  const uint32_t cut_axes = ALL_AXES & ~stage->decomposition->uncut_axes;
  text_append(text, "  %s%s", decomposition_names[__builtin_popcount(cut_axes)], cut_axes ? " cut along" : "");
  print_axes(text, plan->field, cut_axes);
  text_append(text, "%s", stage->axes ? ", transformed along" : "");
  print_axes(text, plan->field, stage->axes);
  text_append(text, "\n");
}

/* The passes of a phase differ only in their boxes, so only the first is printed. */
static void print_passes(struct text *text, const struct field *field,
                         const struct partition_schedule *partition_schedule, int stage_index) {
  static const char *const phase_names[] = {"UNPACK", "TRANSFORM", "PACK"};
  for (const struct local_pass *first = partition_schedule->passes, *next = first; first; first = next) {
    int count = 0;
    for (; next && next->stage == first->stage && next->phase == first->phase; next = next->next)
      count++;
    if (first->stage != stage_index)
      continue;
    text_append(text, "    %s on device %d, %d run%s%s%s%s\n", phase_names[first->phase],
                field->partition[partition_schedule->partition].device, count, count > 1 ? "s" : "",
                first->side[ARRAY_INPUT].overlaps ? ", loads pieces" : "", first->applies_twiddles ? ", twiddles" : "",
                first->side[ARRAY_OUTPUT].overlaps ? ", stores pieces" : "");
    if (first->text)
      text_append_lines(text, "      ", first->text);
  }
}

static void print_exchange(struct text *text, const struct rank_schedule *schedule, int round_count, int stage_index) {
  const struct redistribution_stage *const stage = &schedule->plan.stage[stage_index];
  int64_t sent_bytes = 0;
  for (int r = 0; r < round_count; r++)
    sent_bytes += schedule[r].exchange[stage_index].sent_bytes;
  text_append(text, "  EXCHANGE %" PRId64 " bytes, %" PRId64 " from this rank", stage->bytes, sent_bytes);
  if (stage->chunk_count > 1) {
    text_append(text, ", in %d chunks along", stage->chunk_count);
    print_axes(text, schedule->plan.field, 1U << stage->leading_axis);
  }
  text_append(text, "%s\n", rank_schedule_is_pipelined(schedule, stage_index) ? ", overlapped" : "");
}

/* Prints the first round of a sweep, with byte counts summed over its rounds. Returns the schedule after the sweep. */
static const struct rank_schedule *print_sweep(struct text *text, const struct rank_schedule *schedule) {
  const struct redistribution_plan *const plan = &schedule->plan;
  const struct field *const field = plan->field;
  const int round_count = field->round.step ? field->round.step : 1;
  if (field->round.step) {
    text_append(text, " SWEEP in %d round%s along", round_count, round_count > 1 ? "s" : "");
    print_axes(text, field, 1U << field->round.axis);
    text_append(text, "\n");
  }
  for (int stage_index = 0; stage_index < plan->count; stage_index++) {
    print_stage(text, plan, &plan->stage[stage_index]);
    for (int p = 0; p < schedule->partition_count; p++)
      print_passes(text, field, &schedule->partition_schedule[p], stage_index);
    if (stage_index + 1 < plan->count)
      print_exchange(text, schedule, round_count, stage_index);
  }
  return schedule + round_count;
}

const char *schedule_list_print(struct arena *arena, const struct schedule_list *schedules) {
  const struct field *const field = schedules->plan.field;
  struct text text = {.arena = arena};
  text_append(&text, "DISTRIBUTED rank %d of %d",
              field->partition[schedules->schedule->partition_schedule->partition].rank,
              field->partition[field->partition_count - 1].rank + 1);
  if (field->split_length)
    text_append(&text, ", axis 0 as %" PRId64 " x %" PRId64, field->spec.shape[1], field->spec.shape[2]);
  text_append(&text, "\n");
  for (const struct rank_schedule *schedule = schedules->schedule; schedule < schedules->schedule + schedules->count;)
    schedule = print_sweep(&text, schedule);
  return text.data;
}
