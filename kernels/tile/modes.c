/* The index arithmetic of low modes. For most of a thread's elements, the IR's ranges decide each comparison. */
#include "kernels/tile/modes.h"

ir_value modes_get_stored_index(struct ir *ir, struct mode_range modes, ir_value position, ir_value *is_stored) {
  const int64_t negative_count = modes.count / 2, first_negative = modes.length - negative_count;
  const bool is_centred = modes.range == TREEFFT_CENTRED_MODES;
  const ir_value is_positive = ir_less(ir, position, ir_int(ir, modes.count - negative_count));
  *is_stored = ir_or(ir, is_positive, ir_less(ir, ir_int(ir, first_negative - 1), position));
  const ir_value if_positive = ir_add_constant(ir, position, is_centred ? negative_count : 0);
  const ir_value if_negative = ir_add_constant(ir, position, is_centred ? -first_negative : modes.count - modes.length);
  const ir_value index = ir_max(ir, ir_select(ir, is_positive, if_positive, if_negative), 0);
  return ir_min(ir, index, ir_int(ir, modes.count - 1));
}
