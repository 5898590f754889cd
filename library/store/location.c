/* Finds the paths of the store's files, and checks which users could write to them. */
#include "library/store/location.h"

#include <dlfcn.h>
#include <linux/magic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { OTHERS_WRITE = S_IWGRP | S_IWOTH };

static bool join_path(const char *head, const char *tail, char joined[PATH_MAX]) {
  return snprintf(joined, PATH_MAX, "%s/%s", head, tail) < PATH_MAX;
}

/* Network file systems are too many to list, so the list is of the local ones. */
static bool is_on_local_file_system(const char *path) {
  static const uint32_t zfs = 0x2fc12fc1;
  static const uint32_t bcachefs = 0xca451a4e;
  const uint32_t types[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,     zfs,
                            bcachefs,         TMPFS_MAGIC,     RAMFS_MAGIC,       OVERLAYFS_SUPER_MAGIC};
  struct statfs file_info;
  if (statfs(path, &file_info) != 0)
    return false;
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if ((uint32_t)file_info.f_type == types[i])
      return true;
  return false;
}

static bool has_trusted_owner(const struct stat *file_info) {
  return file_info->st_uid == 0 || file_info->st_uid == geteuid();
}

/* A user who can write to a directory can replace its entries, unless it is sticky. The path has no symbolic links. */
static bool has_trusted_ancestors(const char *directory) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", directory);
  for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
    *end = '\0';
    struct stat file_info;
    if (lstat(*path ? path : "/", &file_info) != 0 || !has_trusted_owner(&file_info) ||
        (file_info.st_mode & OTHERS_WRITE && !(file_info.st_mode & S_ISVTX)))
      return false;
  }
  return true;
}

/* Creates nothing if the parent is not local, or if another user could replace it. */
static bool prepare_directory(const char *parent, const char *name, bool may_create, char directory[PATH_MAX]) {
  char resolved[PATH_MAX];
  if (!parent || *parent != '/' || !realpath(parent, resolved) || !is_on_local_file_system(resolved) ||
      !has_trusted_ancestors(resolved) || !join_path(resolved, name, directory))
    return false;
  if (may_create)
    (void)mkdir(directory, S_IRWXU);
  return true;
}

bool location_append_wisdom_suffix(char path[PATH_MAX]) {
  const size_t length = strlen(path);
  return (size_t)snprintf(path + length, PATH_MAX - length, ".wisdom") < PATH_MAX - length;
}

static bool get_file_path(const char *directory, bool is_wisdom, char path[PATH_MAX]) {
  return join_path(directory, LOCATION_FILE, path) && (!is_wisdom || location_append_wisdom_suffix(path));
}

bool location_find_private(const char *parent, const char *name, bool is_wisdom, bool may_create, char path[PATH_MAX]) {
  char directory[PATH_MAX];
  struct stat file_info;
  if (!prepare_directory(parent, name, may_create, directory) || lstat(directory, &file_info) != 0 ||
      !S_ISDIR(file_info.st_mode) || file_info.st_uid != geteuid() || file_info.st_mode & (S_IRWXG | S_IRWXO) ||
      !is_on_local_file_system(directory) || !get_file_path(directory, is_wisdom, path))
    return false;
  return lstat(path, &file_info) != 0 ||
         (S_ISREG(file_info.st_mode) && file_info.st_uid == geteuid() && !(file_info.st_mode & OTHERS_WRITE));
}

/* $XDG_CACHE_HOME or ~/.cache, which is created if only its last component is missing. */
static bool find_cache_home(bool may_create, char cache_home[PATH_MAX]) {
  const char *const xdg_cache_home = secure_getenv("XDG_CACHE_HOME");
  const char *const home = secure_getenv("HOME");
  if (!(xdg_cache_home && *xdg_cache_home == '/' ? snprintf(cache_home, PATH_MAX, "%s", xdg_cache_home) < PATH_MAX
                                                 : home && join_path(home, ".cache", cache_home)))
    return false;
  char created_path[PATH_MAX];
  char *const slash = strrchr(cache_home, '/');
  *slash = '\0';
  prepare_directory(cache_home, slash + 1, may_create, created_path);
  *slash = '/';
  return true;
}

bool location_find_user(bool is_wisdom, bool may_create, char path[PATH_MAX]) {
  char cache_home[PATH_MAX];
  char name[32];
  snprintf(name, sizeof name, "treefft-%ju", (uintmax_t)geteuid());
  return (find_cache_home(may_create, cache_home) &&
          location_find_private(cache_home, "treefft", is_wisdom, may_create, path)) ||
         location_find_private(secure_getenv("TMPDIR"), name, is_wisdom, may_create, path) ||
         location_find_private(P_tmpdir, name, is_wisdom, may_create, path);
}

/* A user or group that can write to the library's directory is trusted, as it could replace the library itself. */
static bool has_trusted_writers(const char *path, const struct stat *origin_info) {
  struct stat file_info;
  return stat(path, &file_info) == 0 && (has_trusted_owner(&file_info) || file_info.st_uid == origin_info->st_uid) &&
         !(file_info.st_mode & S_IWOTH) &&
         (!(file_info.st_mode & S_IWGRP) ||
          (origin_info->st_mode & S_IWGRP && file_info.st_gid == origin_info->st_gid));
}

bool location_find_system(bool is_wisdom, bool, char path[PATH_MAX]) {
  static const char library_symbol;
  Dl_info library_info;
  void *const library =
      dladdr(&library_symbol, &library_info) ? dlopen(library_info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!library)
    return false;
  char origin[PATH_MAX];
  char directory[PATH_MAX];
  struct stat origin_info;
  const bool found = dlinfo(library, RTLD_DI_ORIGIN, origin) == 0;
  dlclose(library);
  return found && stat(origin, &origin_info) == 0 && join_path(origin, "treefft", directory) &&
         has_trusted_writers(directory, &origin_info) && get_file_path(directory, is_wisdom, path) &&
         has_trusted_writers(path, &origin_info);
}

bool location_resolve_user_path(const char *user_path, char path[PATH_MAX]) {
  char working_directory[PATH_MAX] = "";
  if (strcmp(user_path, ":memory:") == 0 || strcmp(user_path, "/dev/null") == 0 ||
      (*user_path != '/' && !getcwd(working_directory, sizeof working_directory)))
    return false;
  struct stat file_info;
  const char *const suffix = user_path[strlen(user_path) - 1] == '/'                          ? LOCATION_FILE
                             : stat(user_path, &file_info) == 0 && S_ISDIR(file_info.st_mode) ? "/" LOCATION_FILE
                                                                                              : "";
  return snprintf(path, PATH_MAX, "%s%s%s%s", working_directory, *working_directory ? "/" : "", user_path, suffix) <
         PATH_MAX;
}

void location_create_parents(char path[PATH_MAX]) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    (void)mkdir(path, ACCESSPERMS & ~OTHERS_WRITE);
    *slash = '/';
  }
}
