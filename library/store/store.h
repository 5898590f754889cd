/* The databases of the process. Kernels and wisdom each have three: the user's file, an in-memory fallback, and the
 * read-only system file. Any thread may call these functions, also after a fork and from an exit handler. */
#pragma once

#include "library/store/database.h"
#include "treefft/treefft.h"

/* Wisdom has separate files. Compiling cannot restore it, so it must survive a damaged or deleted kernel cache. */
enum database_kind { DATABASE_KERNELS, DATABASE_WISDOM, DATABASE_KIND_COUNT };

/* Drops the in-memory databases, and reads the environment again. A failure changes nothing. */
treefft_status store_configure(const treefft_cache_settings *settings);
/* Configures the store from the environment, unless it is configured already. */
treefft_status store_initialize(void);
/* Whether the path of the user's database comes from the settings or the environment. */
bool store_has_user_path(void);

/* Runs the operation on each database in turn, until it returns SQLITE_ROW, which means found. */
bool store_search(enum database_kind kind, database_operation *operation, void *context);
/* Runs the operation on every database but the system's. For kernels, the only failure is a lack of memory. */
treefft_status store_read_all(enum database_kind kind, database_operation *operation, void *context);

enum store_write_policy {
  STORE_IF_ALLOWED, /* as STORE_ANYWHERE, but skipped if `no_write` is set */
  STORE_ANYWHERE,   /* to the user's file, or to memory if that fails */
  STORE_DURABLY     /* to the user's file if there is one, with a long lock timeout */
};

/* Runs the operation as one transaction. A failure with STORE_IF_ALLOWED records no error message. */
treefft_status store_write(enum database_kind kind, enum store_write_policy policy, database_operation *operation,
                           void *context);
void store_drop_memory(enum database_kind kind);
