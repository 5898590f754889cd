/* The HIP emitter: the definitions that precede a kernel. It combines the launch parameters, the vector types and the
 * files in prelude/ that the kernel uses. */
#include "generator/hip/emitter.h"

static const struct {
  const char *names[3];    /* for widths 1, 2 and 4 */
  const char *cuda_prefix; /* the prefix of CUDA's vector types */
} storage_types[IR_STORAGE_COUNT] = {[IR_STORAGE_F16] = {{"unsigned short", "f16x2", "f16x4"}, "ushort"},
                                     [IR_STORAGE_F32] = {{"float", "f32x2", "f32x4"}, "float"},
                                     [IR_STORAGE_F64] = {{"double", "f64x2", "f64x4"}, "double"},
                                     [IR_STORAGE_U16] = {{"unsigned short", "u16x2", "u16x4"}, "ushort"},
                                     [IR_STORAGE_I32] = {{"int", "i32x2", "i32x4"}, "int"},
                                     [IR_STORAGE_BF16] = {{"unsigned short", "bf16x2", "bf16x4"}, "ushort"},
                                     [IR_SAMPLE_I8] = {{"signed char", "si8x2", "si8x4"}, "char"},
                                     [IR_SAMPLE_U8] = {{"unsigned char", "su8x2", "su8x4"}, "uchar"},
                                     [IR_SAMPLE_I16] = {{"short", "si16x2", "si16x4"}, "short"},
                                     [IR_SAMPLE_U16] = {{"unsigned short", "su16x2", "su16x4"}, "ushort"}};

const struct float16_conversion *find_float16_conversion(enum ir_storage storage) {
  static const struct float16_conversion half = {"half", PRELUDE_HALF}, bfloat16 = {"bfloat16", PRELUDE_BFLOAT16};
  if (storage == IR_STORAGE_F16)
    return &half;
  return storage == IR_STORAGE_BF16 ? &bfloat16 : nullptr;
}

const char *use_storage_type(struct emitter *emitter, enum ir_storage storage, int width) {
  emitter->used_vector_types[storage][width] = true;
  return storage_types[storage].names[width / 2];
}

void emit_used_parts(const struct emitter *emitter, struct text *text) {
  for (int part = 0; part < PRELUDE_PART_COUNT; part++)
    if (emitter->used_parts[part])
      text_append(text, "%s", prelude_sources[part]);
}

void emit_prelude(const struct emitter *emitter, struct text *text) {
  const struct launch_config *const config = &emitter->kernel->config;
  text_append(text, "#define THREADS %d\n#define LOCAL_BYTES %d\n#define CLUSTER_WORKGROUPS %d\n", config->threads,
              config->local_bytes, config->cluster);
  /* Relaxed bounds have at least one resident workgroup fewer, and at least an eighth fewer. */
  const int relaxed_count = config->resident_workgroups > 1 ? (7 * config->resident_workgroups - 1) / 8 : 1;
  if (emitter->remedies.relaxes_bounds)
    text_append(text, "#define IS_RELAXED\n");
  text_append(text, "#define RESIDENT_WORKGROUPS %d\n",
              emitter->remedies.relaxes_bounds ? relaxed_count : config->resident_workgroups);
  text_append(text, "%s", prelude_sources[PRELUDE_KERNEL]);
  for (int storage = 0; storage < IR_STORAGE_COUNT; storage++)
    for (int width = 2; width <= MAX_VECTOR_WIDTH; width *= 2)
      if (emitter->used_vector_types[storage][width])
        text_append(text, "DEFINE_VECTOR(%s, %s, %s, %d);\n", storage_types[storage].names[width / 2],
                    storage_types[storage].names[0], storage_types[storage].cuda_prefix, width);
  emit_used_parts(emitter, text);
}
