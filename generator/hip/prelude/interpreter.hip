// The interpreter of generator/bytecode/bytecode.h. The emitter defines that header's constants and compute_form().
//
// Registers and constants are reached through generic pointers, so that one copy of the code serves registers in
// private and in local memory. Values are moved as 32-bit words, which need no further alignment.
union value {
  unsigned word[2];
  float f32;
  double f64;
  long long integer;
  bytes pointer;
};

// An instruction of either format is fetched with one load, and decoded by shifts.
struct alignas(16) encoded_instruction {
  int word[4];
};

struct instruction {
  int operation, flags, result, a, b, c, d, immediate;
};

INLINE instruction decode_instruction(encoded_instruction encoded) {
  const int *const word = encoded.word;
  return {word[0] & 255, word[0] >> 8 & 255, word[0] >> 16, (short)word[1],
          word[1] >> 16, (short)word[2], word[2] >> 16, word[3]};
}

struct interpreter_parameters {
  long long arguments[ARGUMENT_COUNT];
  const encoded_instruction *instructions;
  int register_offset, register_stride;
  int constant_words, instruction_words, thread_count;
};

// `result` holds a store's value, and `index` is that of an access's scalar.
INLINE value compute_form(int operation, value a, value b, value c, long long index, value result);

INLINE bytes get_remote_pointer(int rank) {
  bytes pointer = local_memory;
#if __CUDA_ARCH__ >= 900
  asm("mapa.u64 %0, %0, %1;" : "+l"(pointer) : "r"(rank));
#endif
  return pointer;
}

// It orders all accesses in the cluster, so it serves both barriers of an exchange.
INLINE void cluster_barrier() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
}

// The workgroup reads a word of each 32-byte sector together. Otherwise every other fetch would miss the cache.
INLINE unsigned warm_cache(const interpreter_parameters &parameters) {
  unsigned checksum = 0;
#pragma unroll 8
  for (int i = 8 * THREAD_INDEX - parameters.constant_words; i < parameters.instruction_words; i += 8 * parameters.thread_count)
    checksum ^= ((const unsigned *)parameters.instructions)[i];
  return checksum;
}

extern "C" KERNEL void interpreter(const interpreter_parameters parameters) {
  WAIT_FOR_PREVIOUS_KERNEL;
  unsigned private_registers[PRIVATE_WORDS];
  unsigned *registers = private_registers;
  if (parameters.register_offset)
    registers = (unsigned *)(local_memory + parameters.register_offset) + THREAD_INDEX * parameters.register_stride;
  registers[0] = warm_cache(parameters); // the store keeps the loads from being removed
  const encoded_instruction *const instructions = parameters.instructions;
#define LOCATE(slot) (((slot) < 0 ? (const unsigned *)instructions : registers) + (slot))
#define READ_F32(slot) value{{*LOCATE(slot)}}.f32
#define READ_F64(slot) value{{LOCATE(slot)[0], LOCATE(slot)[1]}}.f64
#define COMPUTE_FMA(bits, words) \
  FMA##bits(READ_F##bits((words)[0] >> 16), READ_F##bits((short)(words)[1]), READ_F##bits((words)[1] >> 16))

  encoded_instruction next = instructions[0];
  for (int next_index = 1;; next_index++) {
    const encoded_instruction encoded = next;
    next = instructions[next_index];
    if (encoded.word[0] & FMA_MARK) {
      unsigned *const first = registers + (encoded.word[0] & (DOUBLE_MARK - 1));
      unsigned *const second = registers + (short)encoded.word[2];
      value results[2];
      if (encoded.word[0] & DOUBLE_MARK) {
        results[0].f64 = COMPUTE_FMA(64, encoded.word);
        results[1].f64 = COMPUTE_FMA(64, encoded.word + 2);
        first[1] = results[0].word[1];
        second[1] = results[1].word[1];
      } else {
        results[0].f32 = COMPUTE_FMA(32, encoded.word);
        results[1].f32 = COMPUTE_FMA(32, encoded.word + 2);
      }
      *first = results[0].word[0];
      *second = results[1].word[0];
      continue;
    }

    const instruction current = decode_instruction(encoded);
    value a = {{*LOCATE(current.a)}}, b = {{*LOCATE(current.b)}}, c = {{*LOCATE(current.c)}}, result = {};
    bool is_active = true;
    if (current.flags & READS_WIDE) {
      a.word[1] = LOCATE(current.a)[1];
      b.word[1] = LOCATE(current.b)[1];
      c.word[1] = LOCATE(current.c)[1];
      // Only an access has a predicate, and so a nonzero d.
      is_active = !current.d || *LOCATE(current.d);
      if (!(current.flags & WRITES))
        result = {{LOCATE(current.result)[0], LOCATE(current.result)[1]}};
    }

    if (current.operation >= FIRST_FORM) {
      const long long index = (unsigned long long)b.integer + c.integer + current.immediate;
      if (is_active)
        result = compute_form(current.operation, a, b, c, index, result);
    } else {
#define COUNTER ((int *)a.pointer + b.integer + current.immediate)
      switch (current.operation) {
      case OPERATION_STOP:
        return;
      case OPERATION_MOVE:
        result = a;
        break;
      case OPERATION_JUMP_IF:
      case OPERATION_JUMP_UNLESS:
        if ((AS_UNIFORM(a.word[0]) != 0) == (current.operation == OPERATION_JUMP_IF)) {
          next_index = current.immediate;
          next = instructions[next_index];
        }
        break;
      case OPERATION_ARGUMENT:
        result.integer = parameters.arguments[current.immediate];
        break;
      case OPERATION_ALIGNED:
        result.word[0] = (a.integer & (current.immediate - 1)) == 0;
        break;
      case OPERATION_LOCAL_POINTER:
        result.pointer = local_memory;
        break;
      case OPERATION_REMOTE_POINTER:
        result.pointer = get_remote_pointer((int)a.integer);
        break;
      case OPERATION_BARRIER:
        workgroup_barrier();
        break;
      case OPERATION_CLUSTER_BARRIER:
        cluster_barrier();
        break;
      case OPERATION_FETCH_INCREMENT:
        result.integer = fetch_increment(COUNTER);
        break;
      case OPERATION_SIGNAL:
        signal_counter(COUNTER, true);
        break;
      case OPERATION_WAIT:
        wait_for_counter(COUNTER, (int)c.integer, true);
        break;
      }
    }

    if (current.flags & WRITES)
      registers[current.result] = result.word[0];
    if (current.flags & WRITES_WIDE)
      registers[current.result + 1] = result.word[1];
  }
}
