/* Compiles by running hipcc on files in a private temporary directory. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/hip/emit.h"
#include "library/backend/gpu/compiler/compiler.h"
#include "shared/support/error.h"

struct hipcc_paths {
  char source[PATH_MAX + 16], binary[PATH_MAX + 16], log[PATH_MAX + 16];
};

static treefft_status write_file(const char *path, const char *text) {
  FILE *const file = fopen(path, "we");
  const bool is_written = file && fputs(text, file) >= 0;
  if ((file && fclose(file) != 0) || !is_written)
    return FAIL(TREEFFT_DEVICE_ERROR, "cannot write %s", path);
  return TREEFFT_SUCCESS;
}

/* A zero byte follows the contents. */
static treefft_status read_file(const char *path, struct binary *contents) {
  struct stat file_status;
  FILE *const file = stat(path, &file_status) == 0 ? fopen(path, "re") : nullptr;
  if (!file)
    return FAIL(TREEFFT_DEVICE_ERROR, "cannot open %s", path);
  const size_t bytes = (size_t)file_status.st_size;
  void *const data = calloc(bytes + 1, 1);
  const bool is_complete = data && fread(data, 1, bytes, file) == bytes;
  fclose(file);
  if (!is_complete) {
    const treefft_status status = data ? TREEFFT_DEVICE_ERROR : TREEFFT_OUT_OF_MEMORY;
    free(data);
    return FAIL(status, "cannot read the %zu bytes of %s", bytes, path);
  }
  *contents = (struct binary){data, bytes};
  return TREEFFT_SUCCESS;
}

static int spawn_process(char *const *arguments, const char *log_path, pid_t *child) {
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error)
    return error;
  error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_path, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  if (!error)
    error = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (!error)
    error = posix_spawnp(child, arguments[0], &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

static treefft_status run_hipcc(struct hipcc_paths *paths, const struct profile *profile, const char *source,
                                struct binary *binary) {
  TRY(write_file(paths->source, source));
  char target[64];
  snprintf(target, sizeof target, "--offload-arch=%s", profile->name);
  char *const arguments[] = {"hipcc",       "--genco", target,        "-std=c++17", "-O3", "-ffp-contract=off",
                             paths->source, "-o",      paths->binary, nullptr};
  pid_t child = 0;
  const int error = spawn_process(arguments, paths->log, &child);
  if (error)
    return FAIL(error == ENOENT ? TREEFFT_NO_DEVICE : TREEFFT_DEVICE_ERROR, "cannot run hipcc from the PATH (error %d)",
                error);
  int wait_status = -1;
  if (TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0)) == child && wait_status == 0)
    return read_file(paths->binary, binary);

  struct binary log = {0};
  TRY(read_file(paths->log, &log));
  error_record("hipcc cannot compile a kernel for %s: %s", profile->name, (const char *)log.data);
  const treefft_status status = is_callback_source_error(log.data) ? TREEFFT_INVALID_ARGUMENT : TREEFFT_DEVICE_ERROR;
  free(log.data);
  return status;
}

treefft_status compile_with_hipcc(const struct profile *profile, const char *source, struct binary *binary) {
  if (profile->vendor != VENDOR_AMD)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is not a target of hipcc", profile->name);
  const char *const temporary_root = secure_getenv("TMPDIR");
  char directory[PATH_MAX];
  snprintf(directory, sizeof directory, "%s/treefft-XXXXXX",
           temporary_root && *temporary_root ? temporary_root : P_tmpdir);
  if (!mkdtemp(directory))
    return FAIL(TREEFFT_DEVICE_ERROR, "cannot create the directory %s", directory);
  struct hipcc_paths paths;
  snprintf(paths.source, sizeof paths.source, "%s/kernel.hip", directory);
  snprintf(paths.binary, sizeof paths.binary, "%s/kernel.co", directory);
  snprintf(paths.log, sizeof paths.log, "%s/log", directory);

  const treefft_status status = run_hipcc(&paths, profile, source, binary);
  unlink(paths.source);
  unlink(paths.binary);
  unlink(paths.log);
  rmdir(directory);
  return status;
}
