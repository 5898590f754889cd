/* Builds kernel binaries, and converts them to cache entries and back. An entry is the launch configuration, the list
 * of tables and the binary. It holds structs as they are in memory, because only the same build will read it. */
#include "library/runtime/compile/kernel_binary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/hip/emit.h"
#include "kernels/launch/kernel.h"
#include "shared/support/error.h"
#include "shared/support/parallel.h"

struct build_job {
  const struct kernel_program *program;
  const treefft_options *options;
  const struct kernel_compiler *compiler;
  struct kernel_binary *binary;
};

/* No other program has zero threads. */
const struct kernel_program interpreter_program = {};

struct ir_kernel kernel_binary_generate(struct arena *arena, const struct kernel_program *program,
                                        struct table_list *tables) {
  if (!program->config.thread_count) {
    tables->count = 0;
    return interpreter_kernel;
  }
  char name[IR_NAME_BYTES];
  (void)snprintf(name, sizeof name, "fft_%" PRId32 "_%016" PRIx64,
                 program->config.pass_count ? program->tile[0].tiling.extent[0] : 0,
                 (uint64_t)XXH3_64bits(program, kernel_program_get_bytes(program)));
  return kernel_generate(arena, program, name, tables);
}

static void generate_and_compile(struct arena *arena, void *context) {
  const struct build_job *const job = context;
  const struct ir_kernel ir = kernel_binary_generate(arena, job->program, &job->binary->tables);
  job->binary->config = ir.config;
  if (job->options->on_source)
    job->options->on_source(job->options->context, ir.config.name, emit_hip(arena, &ir));
  if (job->compiler)
    arena_require(arena, job->compiler->compile(arena, job->compiler->context, &ir, &job->binary->binary));
}

static treefft_status run_build_job(void *job) { return arena_run_temporary(generate_and_compile, job); }

/* The vendors' compilers need more stack than the caller's thread may have. */
treefft_status kernel_binary_build(const struct kernel_program *program, const treefft_options *options,
                                   const struct kernel_compiler *compiler, struct kernel_binary *binary) {
  return run_on_new_thread(run_build_job, &(struct build_job){program, options, compiler, binary});
}

static treefft_status compile_for_device(struct arena *, const void *context, const struct ir_kernel *ir,
                                         struct binary *binary) {
  const struct device *const device = context;
  return device->backend->compile(device, ir, binary);
}

treefft_status kernel_binary_compile(const struct kernel_program *program, const treefft_options *options,
                                     const struct device *device, struct kernel_binary *binary) {
  return kernel_binary_build(program, options, &(struct kernel_compiler){compile_for_device, device}, binary);
}

struct cache_entry make_cache_entry(const void *subject, size_t subject_bytes, const void *target,
                                    size_t target_bytes) {
  const XXH128_hash_t hashes[] = {XXH3_128bits(subject, subject_bytes),
                                  XXH3_128bits(library_source_hash, strlen(library_source_hash)),
                                  XXH3_128bits(target, target_bytes)};
  struct cache_entry entry = {};
  XXH128_canonicalFromHash(&entry.key, XXH3_128bits(hashes, sizeof hashes));
  return entry;
}

static struct cache_entry make_kernel_entry(const struct kernel_program *program, const char *target) {
  return make_cache_entry(program, kernel_program_get_bytes(program), target, strlen(target));
}

/* Of the part of a struct kernel_binary that precedes the binary in an entry. */
static size_t get_header_bytes(int64_t table_count) {
  return offsetof(struct kernel_binary, tables.table) + (size_t)table_count * sizeof(struct table);
}

static bool read_header(const struct cache_entry *entry, struct kernel_binary *binary) {
  if (entry->bytes < get_header_bytes(0))
    return false;
  memcpy(binary, entry->data, get_header_bytes(0));
  const int64_t table_count = binary->tables.count;
  if (table_count < 0 || table_count > MAX_TABLES || entry->bytes <= get_header_bytes(table_count))
    return false;
  memcpy(binary, entry->data, get_header_bytes(table_count));
  return memchr(binary->config.name, '\0', sizeof binary->config.name) != nullptr;
}

bool kernel_binary_find(const struct kernel_program *program, const char *target, struct kernel_binary *binary) {
  struct cache_entry entry = make_kernel_entry(program, target);
  if (!cache_find(&entry))
    return false;
  char *const data = (char *)entry.data;
  struct kernel_binary found = {};
  if (!read_header(&entry, &found)) {
    free(data);
    return false;
  }
  /* The binary moves to the start of the allocation, where it is aligned and can be freed. */
  const size_t header_bytes = get_header_bytes(found.tables.count), binary_bytes = entry.bytes - header_bytes;
  found.binary = (struct binary){memmove(data, data + header_bytes, binary_bytes), binary_bytes};
  *binary = found;
  return true;
}

treefft_status kernel_binary_save(const struct kernel_program *program, const char *target,
                                  const struct kernel_binary *binary, enum store_write_policy policy) {
  struct cache_entry entry = make_kernel_entry(program, target);
  const size_t header_bytes = get_header_bytes(binary->tables.count);
  entry.bytes = header_bytes + binary->binary.bytes;
  char *const data = malloc(entry.bytes);
  if (!data)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a cache entry of %zu bytes)", entry.bytes);
  entry.data = memcpy(data, binary, header_bytes);
  memcpy(data + header_bytes, binary->binary.data, binary->binary.bytes);
  const treefft_status status = cache_add(policy, &entry, 1);
  free(data);
  return status;
}
