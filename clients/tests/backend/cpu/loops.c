/* Structured loops: random programs compared with a host simulation, a persistent kernel, and the builder's errors. */
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"

enum { WORKGROUPS = 2, MAX_TEST_THREADS = 1000, INPUT_ROWS = 4, MODULUS = 1000003, PROGRAMS = 150 };
enum { STATEMENTS = 70, MAX_DEPTH = 4, MAX_VALUES = 2 * STATEMENTS + 8 };
/* The first variables are uniform. */
enum { UNIFORM_VARIABLES = 2, VARIABLES = 5 };
enum { INTEGER_OUTPUT, REAL_OUTPUT, INTEGER_INPUT, REAL_INPUT };

enum statement_kind { BUTTERFLY, LOAD, LOAD_AND_SET, SHUFFLE, GET, SET, LOOP, IF, BREAK_IF, END, KIND_COUNT };

/* Values form a stack, which the end of a scope truncates. Each has an integer and a float component, so that both slot
 * sizes are exercised. */
struct statement {
  enum statement_kind kind;
  int a, b, uniform; /* operands; `uniform` has a uniform integer component */
  int result, variable;
  int end; /* LOOP and IF: the index of the matching END */
};

/* Values 0 to 2 are the workgroup index, a constant and the thread index. */
enum { INITIAL_VALUES = 3 };

struct executable {
  uint64_t seed, draw_count;
  int thread_count, statement_count;
  struct statement statements[STATEMENTS + MAX_DEPTH];
};

static int32_t integer_input[INPUT_ROWS * MAX_TEST_THREADS];
static float real_input[INPUT_ROWS * MAX_TEST_THREADS];

static int draw_integer(struct executable *program, int limit) {
  return (int)(random_bits(program->seed, program->draw_count++) % (uint64_t)limit);
}

static void generate_program(struct executable *program) {
  bool is_uniform[MAX_VALUES] = {true, true, false};
  struct statement *openers[MAX_DEPTH];
  int value_count = INITIAL_VALUES, depth = 0, loop_depth = 0;
  while (program->statement_count < STATEMENTS || depth) {
    struct statement s = {.result = value_count};
    s.kind = program->statement_count < STATEMENTS ? (enum statement_kind)draw_integer(program, KIND_COUNT) : END;
    s.a = draw_integer(program, value_count);
    s.b = value_count - 1;
    s.variable = draw_integer(program, VARIABLES);
    for (s.uniform = draw_integer(program, value_count); !is_uniform[s.uniform];)
      s.uniform--;
    const bool opens_scope = s.kind == LOOP || s.kind == IF;
    if ((opens_scope && depth == MAX_DEPTH) || (s.kind == END && !depth) || (s.kind == BREAK_IF && !loop_depth) ||
        (s.kind == LOAD_AND_SET && s.variable < UNIFORM_VARIABLES))
      continue;
    if (s.kind == SET && s.variable < UNIFORM_VARIABLES)
      s.b = s.uniform;
    if (opens_scope)
      openers[depth++] = &program->statements[program->statement_count];
    if (s.kind == BUTTERFLY) {
      is_uniform[value_count] = is_uniform[value_count + 1] = is_uniform[s.a] && is_uniform[s.b];
      value_count += 2;
    } else if (s.kind == LOAD || s.kind == SHUFFLE || s.kind == GET || s.kind == LOOP) {
      is_uniform[value_count++] = s.kind == LOOP || (s.kind == GET && s.variable < UNIFORM_VARIABLES);
    } else if (s.kind == END) {
      struct statement *const opener = openers[--depth];
      opener->end = program->statement_count;
      value_count = opener->result;
      loop_depth -= opener->kind == LOOP;
    }
    loop_depth += s.kind == LOOP;
    program->statements[program->statement_count++] = s;
  }
}

struct ir_pair {
  ir_value integer, real;
};

static struct ir_pair load_row(struct ir *ir, ir_value selector) {
  const ir_value index = ir_imad(ir, ir_mod(ir, selector, INPUT_ROWS), ir->config.threads, ir_thread_index(ir));
  const ir_value integer = emit_scalar_load(ir, INTEGER_INPUT, IR_STORAGE_I32, index);
  return (struct ir_pair){integer, emit_scalar_load(ir, REAL_INPUT, IR_STORAGE_F32, index)};
}

static void set_pair(struct ir *ir, struct ir_pair variable, struct ir_pair value) {
  ir_set(ir, variable.integer, value.integer);
  ir_set(ir, variable.real, value.real);
}

static ir_value emit_is_multiple(struct ir *ir, ir_value value, int divisor) {
  return ir_equal(ir, ir_mod(ir, value, divisor), ir_int(ir, 0));
}

static void build_statement(struct ir *ir, const struct statement *s, struct ir_pair *values, struct ir_pair variable) {
  const struct ir_pair a = values[s->a], b = values[s->b];
  const ir_value uniform = values[s->uniform].integer, thread = ir_thread_index(ir);
  struct ir_pair *const result = &values[s->result];
  switch (s->kind) {
  case BUTTERFLY:
    result[0] =
        (struct ir_pair){ir_mod(ir, ir_imad(ir, a.integer, 31, b.integer), MODULUS), ir_add(ir, a.real, b.real)};
    result[1] = (struct ir_pair){ir_mod(ir, ir_add_constant(ir, a.integer, 1), MODULUS), ir_sub(ir, a.real, b.real)};
    break;
  case LOAD:
    *result = load_row(ir, uniform);
    break;
  case LOAD_AND_SET:
    set_pair(ir, variable, load_row(ir, uniform));
    break;
  case SHUFFLE:
    ir_barrier(ir);
    emit_scalar_store(ir, LOCAL, IR_STORAGE_I32, thread, a.integer);
    ir_barrier(ir);
    *result = (struct ir_pair){
        emit_scalar_load(ir, LOCAL, IR_STORAGE_I32, ir_mod(ir, ir_add_constant(ir, thread, 1), ir->config.threads)),
        a.real};
    break;
  case GET:
    *result = (struct ir_pair){ir_get(ir, variable.integer), ir_get(ir, variable.real)};
    break;
  case SET:
    set_pair(ir, variable, b);
    break;
  case LOOP:
    *result =
        (struct ir_pair){ir_loop(ir, ir_add_constant(ir, ir_mod(ir, ir_add_constant(ir, uniform, 3), 5), -1)), a.real};
    break;
  case IF:
    ir_if(ir, ir_not(ir, emit_is_multiple(ir, uniform, 3)));
    break;
  case BREAK_IF:
    ir_break_if(ir, emit_is_multiple(ir, ir_add_constant(ir, uniform, 1), 3));
    break;
  default:
    ir_end(ir);
  }
}

static void build_program(struct ir *ir, void *context) {
  const struct executable *const program = context;
  const struct ir_pair first_row = load_row(ir, ir_int(ir, 0));
  struct ir_pair values[MAX_VALUES] = {{ir_mod(ir, ir_workgroup_index(ir), WORKGROUPS), first_row.real},
                                       {ir_int(ir, 1), ir_real(ir, IR_F32, 0.375)},
                                       {ir_thread_index(ir), first_row.real}};
  struct ir_pair variables[VARIABLES];
  for (int v = 0; v < VARIABLES; v++) {
    variables[v] =
        (struct ir_pair){ir_int_variable(ir, 0, MODULUS - 1, v < UNIFORM_VARIABLES), ir_variable(ir, IR_F32)};
    set_pair(ir, variables[v], values[v % INITIAL_VALUES]);
  }
  for (const struct statement *s = program->statements; s < program->statements + program->statement_count; s++)
    build_statement(ir, s, values, variables[s->variable]);
  for (int v = 0; v < VARIABLES; v++) {
    const ir_value index = ir_imad(ir, emit_global_thread_index(ir), VARIABLES, ir_int(ir, v));
    emit_scalar_store(ir, INTEGER_OUTPUT, IR_STORAGE_I32, index, ir_get(ir, variables[v].integer));
    emit_scalar_store(ir, REAL_OUTPUT, IR_STORAGE_F32, index, ir_get(ir, variables[v].real));
  }
}

struct host_pair {
  int32_t integer;
  float real;
};

/* The simulated state of one workgroup. */
static struct host_pair host_values[MAX_VALUES][MAX_TEST_THREADS], host_variables[VARIABLES][MAX_TEST_THREADS];
static int64_t simulated_back_edges, simulated_breaks, simulated_empty_loops;

static void simulate_thread(const struct statement *s, int thread_count, int t, int iteration) {
  const struct host_pair a = host_values[s->a][t], b = host_values[s->b][t];
  const int row_index = host_values[s->uniform][t].integer % INPUT_ROWS * thread_count + t;
  const struct host_pair loaded = {integer_input[row_index], real_input[row_index]};
  struct host_pair *const result = &host_values[s->result][t], *const variable = &host_variables[s->variable][t];
  if (s->kind == BUTTERFLY) {
    *result = (struct host_pair){(31 * a.integer + b.integer) % MODULUS, a.real + b.real};
    host_values[s->result + 1][t] = (struct host_pair){(a.integer + 1) % MODULUS, a.real - b.real};
  } else if (s->kind == LOAD || s->kind == GET) {
    *result = s->kind == LOAD ? loaded : *variable;
  } else if (s->kind == LOAD_AND_SET || s->kind == SET) {
    *variable = s->kind == SET ? b : loaded;
  } else {
    *result =
        (struct host_pair){s->kind == LOOP ? iteration : host_values[s->a][(t + 1) % thread_count].integer, a.real};
  }
}

/* Runs statements [first, end). Returns false if a BREAK_IF leaves them. */
static bool simulate_statements(const struct executable *program, int first, int end) {
  for (int index = first; index < end; index++) {
    const struct statement *const s = &program->statements[index];
    const int uniform = host_values[s->uniform][0].integer;
    if (s->kind == BREAK_IF) {
      if ((uniform + 1) % 3 == 0) {
        simulated_breaks++;
        return false;
      }
    } else if (s->kind == IF) {
      if (uniform % 3 != 0 && !simulate_statements(program, index + 1, s->end))
        return false;
    } else {
      const int trip_count = s->kind == LOOP ? (uniform + 3) % 5 - 1 : 1;
      simulated_empty_loops += trip_count <= 0;
      for (int iteration = 0; iteration < trip_count; iteration++) {
        simulated_back_edges += iteration > 0;
        for (int t = 0; t < program->thread_count; t++)
          simulate_thread(s, program->thread_count, t, iteration);
        if (s->kind == LOOP && !simulate_statements(program, index + 1, s->end))
          break;
      }
    }
    index = s->end ? s->end : index;
  }
  return true;
}

static void simulate_program(const struct executable *program, struct host_pair *expected) {
  for (int workgroup = 0; workgroup < WORKGROUPS; workgroup++) {
    for (int t = 0; t < program->thread_count; t++) {
      host_values[0][t] = (struct host_pair){workgroup, real_input[t]};
      host_values[1][t] = (struct host_pair){1, 0.375F};
      host_values[2][t] = (struct host_pair){t, real_input[t]};
      for (int v = 0; v < VARIABLES; v++)
        host_variables[v][t] = host_values[v % INITIAL_VALUES][t];
    }
    simulate_statements(program, 0, program->statement_count);
    for (int t = 0; t < program->thread_count; t++)
      for (int v = 0; v < VARIABLES; v++)
        *expected++ = host_variables[v][t];
  }
}

static void test_loop_random_programs_match_simulation(void **) {
  enum { OUTPUTS = WORKGROUPS * MAX_TEST_THREADS * VARIABLES };
  /* The largest workgroup is divided into strips. */
  static const int thread_counts[] = {MAX_TEST_THREADS, 37, MAX_TEST_THREADS, 1};
  static struct host_pair expected[OUTPUTS];
  static int32_t integers[OUTPUTS];
  static float reals[OUTPUTS];
  for (int i = 0; i < COUNT(integer_input); i++) {
    integer_input[i] = (int32_t)(random_bits(1, (uint64_t)i) % MODULUS);
    real_input[i] = (float)random_unit(2, (uint64_t)i);
  }
  for (int seed = 0; seed < PROGRAMS; seed++) {
    struct executable program = {.seed = (uint64_t)seed, .thread_count = thread_counts[seed % COUNT(thread_counts)]};
    generate_program(&program);
    simulate_program(&program, expected);
    struct test_kernel test_kernel = {build_program, &program, .threads = program.thread_count,
                                      .local_bytes = 4 * program.thread_count, .workgroup_count = WORKGROUPS};
    bind_buffer(&test_kernel, INTEGER_OUTPUT, integers, sizeof integers);
    bind_buffer(&test_kernel, REAL_OUTPUT, reals, sizeof reals);
    bind_buffer(&test_kernel, INTEGER_INPUT, integer_input, sizeof integer_input);
    bind_buffer(&test_kernel, REAL_INPUT, real_input, sizeof real_input);
    for (int mode = 0; mode < count_execution_modes(); mode++) {
      memset(integers, 0xff, sizeof integers);
      memset(reals, 0xff, sizeof reals);
      assert_kernel_succeeds(&test_kernel, mode);
      for (int i = 0; i < WORKGROUPS * program.thread_count * VARIABLES; i++)
        if (integers[i] != expected[i].integer || reals[i] != expected[i].real)
          fail_msg("seed %d, mode %d, output %d: got (%d, %a), expected (%d, %a)", seed, mode, i, integers[i], reals[i],
                   expected[i].integer, expected[i].real);
    }
  }
  assert_true(simulated_back_edges > PROGRAMS && simulated_breaks > PROGRAMS && simulated_empty_loops > PROGRAMS);
}

enum { TASKS = 100, ROW_THREADS = 512, ROWS = 0, COUNTERS };

/* Workgroups fetch tasks until none is left. Task i waits for task i - 1, and writes row i + 1 as row i plus i. */
static void build_persistent_kernel(struct ir *ir, void *) {
  const ir_value counters = ir_argument(ir, COUNTERS, IR_POINTER);
  ir_loop(ir, ir_int(ir, INT32_MAX));
  const ir_value task = ir_fetch_increment(ir, counters, ir_int(ir, 0));
  ir_break_if(ir, ir_not(ir, ir_less(ir, task, ir_int(ir, TASKS))));
  ir_wait(ir, counters, ir_int(ir, 1), task);
  const ir_value index = ir_imad(ir, task, ROW_THREADS, ir_thread_index(ir));
  emit_scalar_store(ir, ROWS, IR_STORAGE_I32, ir_add_constant(ir, index, ROW_THREADS),
                    ir_iadd(ir, emit_scalar_load(ir, ROWS, IR_STORAGE_I32, index), task));
  ir_signal(ir, counters, ir_int(ir, 1));
  ir_end(ir);
}

static void test_loop_persistent_kernel_runs_each_task_once(void **) {
  static int32_t rows[TASKS + 1][ROW_THREADS];
  for (int workgroup_count = 1; workgroup_count < 2 * TASKS; workgroup_count *= 5)
    for (int mode = 0; mode < count_execution_modes(); mode++) {
      int32_t counters[2] = {0};
      struct test_kernel test_kernel = {build_persistent_kernel, .threads = ROW_THREADS,
                                        .workgroup_count = workgroup_count};
      bind_buffer(&test_kernel, ROWS, memset(rows, 0, sizeof rows), sizeof rows);
      bind_buffer(&test_kernel, COUNTERS, counters, sizeof counters);
      assert_kernel_succeeds(&test_kernel, mode);
      assert_int_equal(counters[0], TASKS + workgroup_count);
      for (int t = 0; t < ROW_THREADS; t++)
        assert_int_equal(rows[TASKS][t], TASKS * (TASKS - 1) / 2);
    }
}

enum misuse { VARYING_TRIP_COUNT, VARYING_BREAK, VARYING_SET, ELSE_IN_LOOP, MISSING_END, STRAY_BREAK, ESCAPING_INDEX };

static void build_misuse(struct arena *arena, void *context) {
  const enum misuse misuse = *(const enum misuse *)context;
  struct ir *const ir = ir_begin(arena, "misuse", 64);
  const ir_value thread = ir_thread_index(ir), variable = ir_int_variable(ir, 0, 63, true);
  const ir_value iteration = ir_loop(ir, misuse == VARYING_TRIP_COUNT ? thread : ir_int(ir, 8));
  ir_break_if(ir, ir_less(ir, misuse == VARYING_BREAK ? thread : iteration, ir_int(ir, 2)));
  ir_set(ir, variable, misuse == VARYING_SET ? thread : iteration);
  if (misuse == ELSE_IN_LOOP)
    ir_else(ir);
  if (misuse != MISSING_END)
    ir_end(ir);
  if (misuse == STRAY_BREAK)
    ir_break_if(ir, ir_bool(ir, true));
  if (misuse == ESCAPING_INDEX)
    ir_set(ir, variable, iteration);
  ir_finish(ir);
}

static void test_loop_builder_rejects_misuse(void **) {
  static const char *const messages[] = {[VARYING_TRIP_COUNT] = "LOOP must be uniform",
                                         [VARYING_BREAK] = "BREAK_IF must be uniform",
                                         [VARYING_SET] = "SET must be uniform",
                                         [ELSE_IN_LOOP] = "ELSE has no matching scope",
                                         [MISSING_END] = "LOOP has no END",
                                         [STRAY_BREAK] = "outside any loop",
                                         [ESCAPING_INDEX] = "after the end of its scope"};
  for (int i = 0; i < COUNT(messages); i++) {
    struct arena arena = {0};
    assert_int_equal(arena_run(&arena, build_misuse, &(enum misuse){i}), TREEFFT_INTERNAL_ERROR);
    arena_free(&arena);
    assert_error_contains(messages[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_loop_random_programs_match_simulation),
                                     cmocka_unit_test(test_loop_persistent_kernel_runs_each_task_once),
                                     cmocka_unit_test(test_loop_builder_rejects_misuse)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
