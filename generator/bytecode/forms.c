/* The opcodes that the interpreter has, with their types, apart from those that become FMAs. It is searched in order,
 * so frequent forms come first. */
#include "generator/bytecode/bytecode.h"

#define PURE(opcode, result, ...) {.op = IR_##opcode, .type = (result), .operand = {__VA_ARGS__}, .storage = 0}
#define UNARY(opcode, result, a) PURE(opcode, result, a)
#define BINARY(opcode, result, a) PURE(opcode, result, a, a)
#define SELECT_FORM(value) PURE(SELECT, value, IR_BOOL, value, value)
#define ACCESS(opcode, value, format) {.op = IR_##opcode, .type = (value), .storage = (format)}
#define LOAD_AND_STORE(value, format) ACCESS(LOAD, value, format), ACCESS(STORE, value, format)

#define FUNCTION_FORMS(real)                                                                                           \
  UNARY(TO_REAL, real, IR_INT), BINARY(REAL_LESS, IR_BOOL, real), BINARY(REAL_EQUAL, IR_BOOL, real),                   \
      BINARY(QUOTIENT, real, real), UNARY(SQRT, real, real), UNARY(FLOOR, real, real),                                 \
      UNARY(POWER_OF_TWO, real, real), UNARY(EXPONENT, real, real)
#define SAMPLE_FORMS(real)                                                                                             \
  ACCESS(LOAD, real, IR_SAMPLE_I8), ACCESS(LOAD, real, IR_SAMPLE_U8), ACCESS(LOAD, real, IR_SAMPLE_I16),               \
      ACCESS(LOAD, real, IR_SAMPLE_U16)

const struct bytecode_form bytecode_forms[] = {
    LOAD_AND_STORE(IR_F32, IR_STORAGE_F32),
    LOAD_AND_STORE(IR_F64, IR_STORAGE_F64),
    BINARY(ADD, IR_INT, IR_INT),
    BINARY(MUL, IR_INT, IR_INT),
    BINARY(DIV, IR_INT, IR_INT),
    BINARY(MOD, IR_INT, IR_INT),
    BINARY(MIN, IR_INT, IR_INT),
    SELECT_FORM(IR_INT),
    SELECT_FORM(IR_F32),
    SELECT_FORM(IR_F64),
    BINARY(LESS, IR_BOOL, IR_INT),
    BINARY(EQUAL, IR_BOOL, IR_INT),
    BINARY(AND, IR_BOOL, IR_BOOL),
    BINARY(OR, IR_BOOL, IR_BOOL),
    UNARY(NOT, IR_BOOL, IR_BOOL),
    UNARY(THREAD_INDEX, IR_INT, IR_VOID),
    UNARY(WORKGROUP_INDEX, IR_INT, IR_VOID),
    LOAD_AND_STORE(IR_F32, IR_STORAGE_F16),
    LOAD_AND_STORE(IR_F32, IR_STORAGE_BF16),
    LOAD_AND_STORE(IR_INT, IR_STORAGE_U16),
    LOAD_AND_STORE(IR_INT, IR_STORAGE_I32),
    SAMPLE_FORMS(IR_F32),
    SAMPLE_FORMS(IR_F64),
    FUNCTION_FORMS(IR_F32),
    FUNCTION_FORMS(IR_F64),
};

const int bytecode_form_count = sizeof bytecode_forms / sizeof *bytecode_forms;
static_assert(BYTECODE_FIRST_FORM + sizeof bytecode_forms / sizeof *bytecode_forms <= UINT8_MAX);

const struct ir_kernel interpreter_kernel = {.config = {.name = "interpreter",
                                                        .threads = 1024,
                                                        .resident_workgroups = 1,
                                                        .cluster = 1,
                                                        .argument_count = 1,
                                                        .is_interpreter = true}};
