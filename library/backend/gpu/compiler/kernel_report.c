/* Reads a kernel's registers, local memory and spills from its binary, so that the figures mean the same for every
 * compiler. */
#include <elf.h>
#include <string.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "shared/support/error.h"

static bool read_bytes(const struct binary *binary, uint64_t offset, void *value, size_t bytes) {
  if (offset > binary->bytes || bytes > binary->bytes - offset)
    return false;
  memcpy(value, (const char *)binary->data + offset, bytes);
  return true;
}

/* An AMD code object, bundled or not, describes its one kernel in a MessagePack map. There an unsigned integer is one
 * byte below 128, or a tag for 1, 2 or 4 big-endian bytes. */
static bool read_metadata_integer(const struct binary *binary, const char *key, int64_t *value) {
  enum { TAG_8_BITS = 0xcc, TAG_32_BITS = 0xce };
  const char *const found = memmem(binary->data, binary->bytes, key, strlen(key));
  uint8_t bytes[5];
  if (!found || !read_bytes(binary, (uint64_t)(found - (const char *)binary->data) + strlen(key), bytes, sizeof bytes))
    return false;
  *value = bytes[0];
  if (bytes[0] < TAG_8_BITS || bytes[0] > TAG_32_BITS)
    return bytes[0] <= INT8_MAX;
  *value = 0;
  for (int i = 1; i <= 1 << (bytes[0] - TAG_8_BITS); i++)
    *value = *value << 8 | bytes[i];
  return true;
}

static bool parse_code_object(const struct binary *binary, struct kernel_report *report) {
  return read_metadata_integer(binary, ".vgpr_count", &report->registers) &&
         read_metadata_integer(binary, ".group_segment_fixed_size", &report->local_bytes) &&
         read_metadata_integer(binary, ".private_segment_fixed_size", &report->scratch_bytes) &&
         read_metadata_integer(binary, ".vgpr_spill_count", &report->spilled_registers);
}

/* A cubin's .nv.info section is a list of attributes. Those of a function hold its symbol and then a value. */
static void read_function_attributes(const struct binary *binary, const Elf64_Shdr *section,
                                     struct kernel_report *report) {
  enum { FORMAT_SIZED = 4, FRAME_BYTES = 0x11, REGISTER_COUNT = 0x2f };
  struct {
    uint8_t format, attribute;
    uint16_t bytes;
    uint32_t symbol, value;
  } entry;
  for (uint64_t offset = 0;
       offset < section->sh_size && read_bytes(binary, section->sh_offset + offset, &entry, sizeof entry);
       offset += 4U + (entry.format == FORMAT_SIZED ? entry.bytes : 0U)) {
    if (entry.attribute == REGISTER_COUNT)
      report->registers = entry.value;
    /* A routine that the compiler adds, such as a 64-bit division, repeats the frame size of the kernel. */
    if (entry.attribute == FRAME_BYTES && entry.value > report->scratch_bytes)
      report->scratch_bytes = entry.value;
  }
  report->spilled_registers = report->scratch_bytes / 4;
}

static bool parse_cubin(const struct binary *binary, struct kernel_report *report) {
  static const char info_name[] = ".nv.info";
  static const char shared_prefix[] = ".nv.shared.";
  Elf64_Ehdr header;
  Elf64_Shdr string_table;
  if (!read_bytes(binary, 0, &header, sizeof header) ||
      !read_bytes(binary, header.e_shoff + header.e_shstrndx * sizeof string_table, &string_table, sizeof string_table))
    return false;
  for (size_t i = 0; i < header.e_shnum; i++) {
    Elf64_Shdr section;
    char name[sizeof shared_prefix];
    if (!read_bytes(binary, header.e_shoff + i * sizeof section, &section, sizeof section) ||
        !read_bytes(binary, string_table.sh_offset + section.sh_name, name, sizeof name))
      return false;
    if (memcmp(name, info_name, sizeof info_name) == 0)
      read_function_attributes(binary, &section, report);
    if (memcmp(name, shared_prefix, strlen(shared_prefix)) == 0)
      report->local_bytes += (int64_t)section.sh_size;
  }
  return report->registers > 0;
}

treefft_status binary_get_report(enum vendor vendor, const struct binary *binary, struct kernel_report *report) {
  *report = (struct kernel_report){0};
  if (vendor == VENDOR_AMD ? parse_code_object(binary, report) : parse_cubin(binary, report))
    return TREEFFT_SUCCESS;
  return FAIL(TREEFFT_UNSUPPORTED, "the binary of %zu bytes has no kernel metadata in a known format", binary->bytes);
}
