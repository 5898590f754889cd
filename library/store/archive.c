/* Serialises the kernel cache. The format is not SQLite's, so that received bytes never reach its parser:
 *
 *   magic, version, (key, length, data)..., checksum of all before it
 *
 * Numbers are 64-bit and little-endian. */
#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "library/store/cache.h"
#include "shared/support/error.h"

[[gnu::nonstring]] static const char magic[8] = "tfftkrnl";

enum {
  VERSION = 1,
  NUMBER_BYTES = 8,
  HEADER_BYTES = sizeof magic + NUMBER_BYTES,
  PREFIX_BYTES = sizeof(XXH128_canonical_t) + NUMBER_BYTES
};

struct archive {
  char *data;
  size_t bytes, capacity;
};

static bool append_bytes(struct archive *archive, const void *data, size_t bytes) {
  if (bytes > archive->capacity - archive->bytes) {
    const size_t capacity = (archive->bytes + bytes) * 3 / 2;
    char *const grown = realloc(archive->data, capacity);
    if (!grown)
      return false;
    *archive = (struct archive){grown, archive->bytes, capacity};
  }
  memcpy(archive->data + archive->bytes, data, bytes);
  archive->bytes += bytes;
  return true;
}

static bool append_number(struct archive *archive, uint64_t number) {
  return append_bytes(archive, &(uint64_t){htole64(number)}, NUMBER_BYTES);
}

static bool append_entry(const struct cache_entry *entry, void *archive) {
  return append_bytes(archive, &entry->key, sizeof entry->key) && append_number(archive, entry->bytes) &&
         append_bytes(archive, entry->data, entry->bytes);
}

treefft_status cache_export(void **buffer, size_t *bytes) {
  TRY(store_initialize());
  struct archive archive = {0};
  if (!append_bytes(&archive, magic, sizeof magic) || !append_number(&archive, VERSION) ||
      cache_visit_entries(append_entry, &archive) != TREEFFT_SUCCESS ||
      !append_number(&archive, XXH3_64bits(archive.data, archive.bytes))) {
    free(archive.data);
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (serialising the cache)");
  }
  *buffer = archive.data;
  *bytes = archive.bytes;
  return TREEFFT_SUCCESS;
}

static uint64_t read_number(const char *source) {
  uint64_t number = 0;
  memcpy(&number, source, sizeof number);
  return le64toh(number);
}

/* Counts the entries, and stores them unless `entries` is null. Returns false if they do not end exactly at `end`. */
static bool parse_entries(const char *next, const char *end, struct cache_entry *entries, size_t *count) {
  for (*count = 0; end - next >= PREFIX_BYTES; ++*count) {
    struct cache_entry entry = {.data = next + PREFIX_BYTES, .bytes = read_number(next + sizeof entry.key)};
    memcpy(&entry.key, next, sizeof entry.key);
    next += PREFIX_BYTES;
    if (entry.bytes == 0 || entry.bytes > (size_t)(end - next))
      return false;
    next += entry.bytes;
    if (entries)
      entries[*count] = entry;
  }
  return next == end;
}

treefft_status cache_import(const void *buffer, size_t bytes) {
  const char *const start = buffer;
  if (bytes < HEADER_BYTES + NUMBER_BYTES || memcmp(start, magic, sizeof magic) != 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "buffer (%zu bytes) is not a serialised treefft cache", bytes);
  const uint64_t version = read_number(start + sizeof magic);
  if (version != VERSION)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the serialised cache has format %" PRIu64 ", but this library reads %d",
                version, VERSION);
  const char *const end = start + bytes - NUMBER_BYTES;
  size_t count = 0;
  if (read_number(end) != XXH3_64bits(start, bytes - NUMBER_BYTES) ||
      !parse_entries(start + HEADER_BYTES, end, nullptr, &count))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the serialised cache in buffer (%zu bytes) is truncated or damaged", bytes);

  struct cache_entry *const entries = calloc(count + 1, sizeof *entries);
  if (!entries)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu cache entries)", count);
  parse_entries(start + HEADER_BYTES, end, entries, &count);
  const treefft_status status = cache_add(STORE_ANYWHERE, entries, count);
  free(entries);
  return status;
}
