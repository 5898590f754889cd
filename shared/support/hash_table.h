/* An intrusive hash table with chained buckets. It allocates nothing and takes no lock.
 *
 * An entry is identified by the 128-bit hash of its key alone, so the key need not be stored. */
#pragma once

#include <stddef.h>
#include <xxhash.h>

constexpr size_t HASH_TABLE_BUCKETS = 1024;

/* The first member of the struct that is stored. */
struct hash_entry {
  struct hash_entry *next;
  XXH128_hash_t hash;
};

/* A zeroed table is empty. */
struct hash_table {
  struct hash_entry *buckets[HASH_TABLE_BUCKETS];
};

/* Returns the struct that begins with the matching entry, or null. */
void *hash_table_find(const struct hash_table *table, XXH128_hash_t hash);
/* No entry with this hash may be in the table. */
void hash_table_insert(struct hash_table *table, struct hash_entry *entry, XXH128_hash_t hash);
/* Does nothing if the entry is not in the table. Leaves entry->next unchanged, so it is safe while iterating. */
void hash_table_remove(struct hash_table *table, const struct hash_entry *entry);
