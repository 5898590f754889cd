/* Selects the databases from the settings and the environment, and serialises access to them with one mutex. */
#include "library/store/store.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "shared/support/error.h"
#include "shared/support/integer_math.h"

constexpr int64_t MEBIBYTE = 1 << 20;
constexpr int64_t DEFAULT_FILE_LIMIT_BYTES = 512 * MEBIBYTE;
constexpr int64_t DEFAULT_MEMORY_LIMIT_BYTES = 64 * MEBIBYTE;

/* In search order. */
enum { MEMORY_TIER, USER_TIER, SYSTEM_TIER, TIER_COUNT };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_configured; /* written under the mutex */
static struct {
  struct database databases[DATABASE_KIND_COUNT][TIER_COUNT];
  bool has_forked;
  bool no_read;
} store;

/* The setting overrides the environment variable. Returns null if both are unset or empty. */
static const char *get_setting(const char *setting, const char *variable) {
  const char *const value = setting && *setting ? setting : secure_getenv(variable);
  return value && *value ? value : nullptr;
}

/* A limit of zero selects the default. */
static treefft_status get_size_limit(size_t setting, int64_t *limit_bytes) {
  const char *const text = setting ? nullptr : get_setting(nullptr, "TREEFFT_CACHE_MEGABYTES");
  *limit_bytes = setting > INT64_MAX ? INT64_MAX : (int64_t)setting;
  if (!text)
    return TREEFFT_SUCCESS;
  char *end = nullptr;
  const int64_t megabytes = strtoll(text, &end, 10);
  if (*end || megabytes < 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "TREEFFT_CACHE_MEGABYTES is \"%.100s\"; it must be a non-negative integer with no unit", text);
  *limit_bytes = minimum(megabytes, INT64_MAX / MEBIBYTE) * MEBIBYTE;
  return TREEFFT_SUCCESS;
}

static void set_location(struct database *database, const char *user_path, location_finder *find_default_path) {
  database->find_default_path = user_path ? nullptr : find_default_path;
  database->creates_directory = user_path && user_path[strlen(user_path) - 1] == '/';
  if (user_path && !location_resolve_user_path(user_path, database->path))
    *database->path = '\0';
}

static void close_databases(int first_tier) {
  for (int kind = 0; kind < DATABASE_KIND_COUNT; kind++)
    for (int tier = first_tier; tier < TIER_COUNT; tier++)
      database_close(&store.databases[kind][tier]);
}

static void derive_wisdom_database(struct database *wisdom, const struct database *kernels) {
  *wisdom = *kernels;
  wisdom->is_wisdom = true;
  wisdom->is_write_disabled = kernels->is_system;
  if (*wisdom->path == '/' && !location_append_wisdom_suffix(wisdom->path))
    *wisdom->path = '\0';
}

static treefft_status apply_settings(const treefft_cache_settings *settings) {
  int64_t limit_bytes = 0;
  TRY(get_size_limit(settings->limit_bytes, &limit_bytes));
  close_databases(MEMORY_TIER);
  memset(&store, 0, sizeof store);
  struct database *const kernels = store.databases[DATABASE_KERNELS];
  kernels[MEMORY_TIER] =
      (struct database){.path = ":memory:", .limit_bytes = limit_bytes ? limit_bytes : DEFAULT_MEMORY_LIMIT_BYTES};
  kernels[USER_TIER].limit_bytes = limit_bytes ? limit_bytes : DEFAULT_FILE_LIMIT_BYTES;
  kernels[USER_TIER].is_write_disabled = settings->no_write;
  kernels[SYSTEM_TIER].is_system = kernels[SYSTEM_TIER].is_write_disabled = true;
  set_location(&kernels[USER_TIER], get_setting(settings->path, "TREEFFT_CACHE_PATH"), location_find_user);
  set_location(&kernels[SYSTEM_TIER], get_setting(settings->system_path, "TREEFFT_SYSTEM_CACHE_PATH"),
               location_find_system);
  for (int tier = 0; tier < TIER_COUNT; tier++)
    derive_wisdom_database(&store.databases[DATABASE_WISDOM][tier], &kernels[tier]);
  store.no_read = settings->no_read;
  is_configured = true;
  return TREEFFT_SUCCESS;
}

static void lock_store(void) { (void)pthread_mutex_lock(&mutex); }
static void unlock_store(void) { (void)pthread_mutex_unlock(&mutex); }

static void unlock_store_in_child(void) {
  store.has_forked = true;
  unlock_store();
}

/* The mutex is held across a fork, so that the child inherits no open transaction. */
[[gnu::constructor]] static void register_fork_handlers(void) {
  (void)pthread_atfork(lock_store, unlock_store, unlock_store_in_child);
}

/* Locks the store, even if it fails. A store that is not configured has no databases. */
static treefft_status acquire_store(void) {
  lock_store();
  /* SQLite's connections to files must not cross a fork. */
  if (store.has_forked)
    close_databases(USER_TIER);
  store.has_forked = false;
  return is_configured ? TREEFFT_SUCCESS : apply_settings(&(treefft_cache_settings){});
}

treefft_status store_initialize(void) {
  if (is_configured)
    return TREEFFT_SUCCESS;
  const treefft_status status = acquire_store();
  unlock_store();
  return status;
}

static treefft_status check_path_length(const char *name, const char *path) {
  if (path && strlen(path) >= PATH_MAX)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "settings.%s has %zu bytes; the limit is %d", name, strlen(path),
                PATH_MAX - 1);
  return TREEFFT_SUCCESS;
}

treefft_status store_configure(const treefft_cache_settings *settings) {
  TRY(check_path_length("path", settings->path));
  TRY(check_path_length("system_path", settings->system_path));
  lock_store();
  const treefft_status status = apply_settings(settings);
  unlock_store();
  return status;
}

bool store_has_user_path(void) {
  const bool has_user_path =
      acquire_store() == TREEFFT_SUCCESS && !store.databases[DATABASE_KERNELS][USER_TIER].find_default_path;
  unlock_store();
  return has_user_path;
}

bool store_search(enum database_kind kind, database_operation *operation, void *context) {
  const bool may_read = acquire_store() == TREEFFT_SUCCESS && !(store.no_read && kind == DATABASE_KERNELS);
  bool is_found = false;
  for (int tier = 0; may_read && tier < TIER_COUNT && !is_found; tier++)
    is_found = !database_is_known_absent(&store.databases[kind][tier]) &&
               database_read(&store.databases[kind][tier], operation, context) == SQLITE_ROW;
  unlock_store();
  return is_found;
}

static const char *describe_result(int result) {
  return result == SQLITE_NOTADB ? "it is not a cache of this version of treefft" : sqlite3_errstr(result);
}

treefft_status store_read_all(enum database_kind kind, database_operation *operation, void *context) {
  treefft_status status = acquire_store();
  for (int tier = USER_TIER; tier >= MEMORY_TIER && status == TREEFFT_SUCCESS; tier--) {
    struct database *const database = &store.databases[kind][tier];
    const int result = database_read(database, operation, context);
    if (result == SQLITE_NOMEM)
      status = FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (reading the cache)");
    else if (kind == DATABASE_WISDOM && result != SQLITE_OK && result != SQLITE_CANTOPEN)
      status = FAIL(TREEFFT_STORAGE_ERROR, "cannot read %s: %s", database->path, describe_result(result));
  }
  unlock_store();
  return status;
}

static treefft_status write_with_fallback(enum database_kind kind, enum store_write_policy policy,
                                          database_operation *operation, void *context) {
  struct database *database = &store.databases[kind][USER_TIER];
  if (policy == STORE_IF_ALLOWED && database->is_write_disabled)
    return TREEFFT_SUCCESS;
  const bool is_durable = policy == STORE_DURABLY;
  int result = database->is_write_disabled && !is_durable ? SQLITE_READONLY
                                                          : database_write(database, is_durable, operation, context);
  if (result != SQLITE_OK && (!is_durable || !*database->path)) {
    database = &store.databases[kind][MEMORY_TIER];
    result = database_write(database, false, operation, context);
  }
  if (result == SQLITE_OK)
    return TREEFFT_SUCCESS;
  if (policy != STORE_IF_ALLOWED)
    error_record("cannot write to the cache %s: %s", database->path, describe_result(result));
  return result == SQLITE_NOMEM ? TREEFFT_OUT_OF_MEMORY : TREEFFT_STORAGE_ERROR;
}

treefft_status store_write(enum database_kind kind, enum store_write_policy policy, database_operation *operation,
                           void *context) {
  treefft_status status = acquire_store();
  if (status == TREEFFT_SUCCESS)
    status = write_with_fallback(kind, policy, operation, context);
  unlock_store();
  return status;
}

void store_drop_memory(enum database_kind kind) {
  lock_store();
  database_close(&store.databases[kind][MEMORY_TIER]);
  unlock_store();
}
