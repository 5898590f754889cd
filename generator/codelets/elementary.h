/* Elementary functions of real IR values. They consist of exactly rounded operations, so every back end gives the same
 * bits. Their error is a few units in the last place. */
#pragma once

#include "generator/ir/builder.h"

ir_value elementary_exp(struct ir *ir, ir_value x);
ir_value elementary_log(struct ir *ir, ir_value x);
/* For |x| up to 2^16 in single precision and 2^40 in double. Past that, the error grows with x. */
ir_value elementary_sin(struct ir *ir, ir_value x);
ir_value elementary_cos(struct ir *ir, ir_value x);
ir_value elementary_tanh(struct ir *ir, ir_value x);
ir_value elementary_erfc(struct ir *ir, ir_value x);
/* For finite arguments. The sign of a zero is ignored. */
ir_value elementary_atan2(struct ir *ir, ir_value y, ir_value x);
