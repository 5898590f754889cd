/* The opcode table. */
#include "generator/ir/ir.h"

const struct ir_opcode ir_opcodes[IR_OPCODE_COUNT] = {
#define X(name, class, symbol) {#name, IR_##class, symbol},
    IR_OPCODES(X)
#undef X
};
