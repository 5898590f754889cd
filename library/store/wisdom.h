/* The wisdom table: a serialised plan (the column `choice`) for each device and problem. Entries are never evicted. */
#pragma once

#include "library/store/store.h"

struct wisdom_entry {
  const char *device, *problem, *choice;
  treefft_effort effort; /* of the tuning. Zero if the problem was tuned only as a subproblem */
};

/* Finds the serialised plan for problems[0], or else for problems[1], which may be null. A `device` that ends in a
 * space is matched as a prefix. The caller frees *choice, which is null if there is no entry. *effort is zero unless
 * the entry is for problems[0]. */
treefft_status wisdom_find(const char *device, const char *const problems[2], char **choice, treefft_effort *effort);
/* Adds all of the entries, or none. An entry replaces a stored one unless that has a greater effort. */
treefft_status wisdom_add(const struct wisdom_entry *entries, size_t count);
/* Deletes all entries except the system database's. */
treefft_status wisdom_forget(void);

/* JSON, in wisdom_json.c. The caller frees the exported text. */
treefft_status wisdom_export(char **json);
treefft_status wisdom_import(const char *json, size_t bytes);

/* SQL that wisdom.c and wisdom_json.c share. */
#define WISDOM_SCHEMA                                                                                                  \
  "CREATE TABLE IF NOT EXISTS wisdom"                                                                                  \
  "(device TEXT, problem TEXT, effort INTEGER, choice TEXT, PRIMARY KEY (device, problem)) WITHOUT ROWID"
#define WISDOM_ON_CONFLICT                                                                                             \
  " ON CONFLICT (device, problem) DO UPDATE SET effort = excluded.effort, choice = excluded.choice"                    \
  " WHERE excluded.effort >= effort"
