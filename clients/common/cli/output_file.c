/* Checks output paths before a run, and replaces files atomically after it. */
#include "clients/common/cli/output_file.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/common/status.h"

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns stdout or stderr if that stream is open on the file, as with /dev/stdout, and otherwise null. */
static FILE *find_standard_stream(const struct stat *file) {
  struct stat stream;
  if (fstat(STDOUT_FILENO, &stream) == 0 && is_same_file(file, &stream))
    return stdout;
  return fstat(STDERR_FILENO, &stream) == 0 && is_same_file(file, &stream) ? stderr : nullptr;
}

/* The default paths of the kernel cache and of the wisdom are private to the library, so they are told by content. */
static bool is_sqlite_database(const char *path) {
  static const char magic[] = "SQLite format 3";
  char header[sizeof magic];
  FILE *const file = fopen(path, "r");
  const bool matches = file && fread(header, sizeof header, 1, file) == 1 && memcmp(header, magic, sizeof magic) == 0;
  if (file)
    fclose(file);
  return matches;
}

static treefft_status check_replaceable(const struct file_argument *output, const struct stat *file) {
  if (find_standard_stream(file))
    return TREEFFT_SUCCESS;
  errno = EISDIR;
  if (S_ISDIR(file->st_mode) || access(output->path, W_OK) != 0)
    return FAIL_ARGUMENT("%s %s: %s", output->flag, output->path, strerror(errno));
  if (!S_ISREG(file->st_mode))
    return TREEFFT_SUCCESS;
  char path[PATH_MAX];
  if (!realpath(output->path, path) || access(dirname(path), W_OK) != 0)
    return FAIL_ARGUMENT("%s %s: its directory is not writable: %s", output->flag, output->path, strerror(errno));
  return is_sqlite_database(output->path)
             ? FAIL_ARGUMENT("%s would overwrite %s, which is an SQLite database", output->flag, output->path)
             : TREEFFT_SUCCESS;
}

static treefft_status check_output(const struct file_argument *arguments, const struct file_argument *output) {
  struct stat file, other_file;
  if (stat(output->path, &file) != 0)
    return TREEFFT_SUCCESS;
  for (const struct file_argument *other = arguments; other->flag && S_ISREG(file.st_mode); other++) {
    if (other == output || !other->path)
      continue;
    const bool is_stdin = other->role == FILE_INPUT && strcmp(other->path, "-") == 0;
    if ((is_stdin ? fstat(STDIN_FILENO, &other_file) : stat(other->path, &other_file)) == 0 &&
        is_same_file(&file, &other_file))
      return FAIL_ARGUMENT("%s %s would overwrite the file of %s %s", output->flag, output->path, other->flag,
                           other->path);
  }
  return output->role == FILE_TEXT_OUTPUT ? check_replaceable(output, &file) : TREEFFT_SUCCESS;
}

/* A missing file is created for the duration of the check. That shows that it can be, and gives it an inode number. */
static treefft_status check_missing_output(const struct file_argument *arguments, const struct file_argument *output) {
  const int descriptor = open(output->path, O_WRONLY | O_CREAT, DEFFILEMODE);
  if (descriptor < 0)
    return FAIL_ARGUMENT("%s %s: %s", output->flag, output->path, strerror(errno));
  close(descriptor);
  const treefft_status status = check_output(arguments, output);
  char path[PATH_MAX];
  if (realpath(output->path, path))
    unlink(path);
  return status;
}

treefft_status check_file_arguments(const struct file_argument *arguments) {
  for (const struct file_argument *output = arguments; output->flag; output++) {
    if (!output->path || output->role == FILE_INPUT)
      continue;
    const bool is_missing = output->role == FILE_TEXT_OUTPUT && access(output->path, F_OK) != 0;
    TRY(is_missing ? check_missing_output(arguments, output) : check_output(arguments, output));
  }
  return TREEFFT_SUCCESS;
}

/* This and the next two functions return false with the cause in errno. */
static bool write_stream(FILE *file, file_writer *writer, const void *context) {
  writer(file, context);
  return fflush(file) == 0 && !ferror(file);
}

static bool write_in_place(const char *path, file_writer *writer, const void *context) {
  FILE *const file = fopen(path, "w");
  const bool written = file && write_stream(file, writer, context);
  return file && fclose(file) == 0 && written;
}

/* Renames a temporary file over the file that `path` leads to, so that a symbolic link stays one. */
static bool replace_file(const char *path, mode_t mode, file_writer *writer, const void *context) {
  char target[PATH_MAX], temporary[PATH_MAX + sizeof ".XXXXXX"];
  if (!realpath(path, target))
    return false;
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", target);
  const int descriptor = mkstemp(temporary);
  if (descriptor < 0)
    return false;
  const bool replaced = write_in_place(temporary, writer, context) && fchmod(descriptor, mode & ACCESSPERMS) == 0 &&
                        fsync(descriptor) == 0 && rename(temporary, target) == 0;
  const int error = errno;
  close(descriptor);
  if (!replaced)
    unlink(temporary);
  errno = error;
  return replaced;
}

treefft_status write_output_file(const char *path, bool keep_existing, file_writer *writer, const void *context) {
  if (!path)
    return TREEFFT_SUCCESS;
  struct stat file;
  const bool exists = stat(path, &file) == 0;
  FILE *const stream = exists ? find_standard_stream(&file) : nullptr;
  bool written = true;
  if (stream)
    written = write_stream(stream, writer, context);
  else if (!exists || !S_ISREG(file.st_mode) || file.st_size == 0)
    written = write_in_place(path, writer, context);
  else if (keep_existing)
    warnx("the run failed, so %s is left as it was", path);
  else
    written = replace_file(path, file.st_mode, writer, context);
  return written ? TREEFFT_SUCCESS : FAIL(TREEFFT_STORAGE_ERROR, "%s: %s", path, strerror(errno));
}

void write_string(FILE *file, const void *context) { fputs(context, file); }
