/* An intrusive hash table with chained buckets. */
#include "shared/support/hash_table.h"

static size_t get_bucket_index(XXH128_hash_t hash) { return hash.low64 % HASH_TABLE_BUCKETS; }

void *hash_table_find(const struct hash_table *table, XXH128_hash_t hash) {
  struct hash_entry *entry = table->buckets[get_bucket_index(hash)];
  while (entry && !XXH128_isEqual(entry->hash, hash))
    entry = entry->next;
  return entry;
}

void hash_table_insert(struct hash_table *table, struct hash_entry *entry, XXH128_hash_t hash) {
  struct hash_entry **const bucket = &table->buckets[get_bucket_index(hash)];
  *entry = (struct hash_entry){.next = *bucket, .hash = hash};
  *bucket = entry;
}

void hash_table_remove(struct hash_table *table, const struct hash_entry *entry) {
  struct hash_entry **link = &table->buckets[get_bucket_index(entry->hash)];
  while (*link && *link != entry)
    link = &(*link)->next;
  if (*link)
    *link = entry->next;
}
