/* treefft-run: runs a program with the drop-ins preloaded, and reports how many plans they created. */
#include <dlfcn.h>
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "treefft/treefft.h"

/* As for env(1) and the shell, so that they differ from the program's usual statuses. */
enum { EXIT_LAUNCHER_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

static const char usage[] =
    "Usage: treefft-run [--only NAME]... PROGRAM [ARGUMENT...]\n"
    "Runs a program with treefft's drop-ins in place of the vendors' libraries, and then prints how many plans\n"
    "they created. The exit status is the program's.\n\n"
    "  --only NAME  use this drop-in, and not all: rocfft, hipfft or cufft\n"
    "  --version    print the library's version\n"
    "  -h, --help   print this help\n";

/* Both cuFFT libraries can be preloaded, because a program's symbol versions select one of them. */
static struct drop_in {
  const char *name, *preloaded_files[3];
  bool is_selected;
  long plan_count;
} drop_ins[] = {{.name = "rocfft", .preloaded_files = {"librocfft.so.0"}},
                {.name = "hipfft", .preloaded_files = {"libhipfft.so.0"}},
                {.name = "cufft", .preloaded_files = {"libcufft.so.12", "libcufft.so.11"}},
                {}};

#define EXIT_WITH_ERROR(error_number, ...) (error(0, error_number, __VA_ARGS__), exit(EXIT_LAUNCHER_FAILED))

static struct drop_in *find_drop_in(const char *name) {
  for (struct drop_in *drop_in = drop_ins; drop_in->name; drop_in++)
    if (strcmp(drop_in->name, name) == 0)
      return drop_in;
  return nullptr;
}

/* Returns the program's command line. */
static char **parse_flags(int argc, char **argv) {
  static const struct option options[] = {{"only", required_argument, nullptr, 'o'},
                                          {"version", no_argument, nullptr, 'v'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {}};
  bool selects_all = true;
  for (int flag = 0; (flag = getopt_long(argc, argv, "+h", options, nullptr)) != -1;) {
    if (flag == 'h' || flag == 'v') {
      printf(flag == 'h' ? "%s" : "treefft %s\n", flag == 'h' ? usage : treefft_version());
      exit(EXIT_SUCCESS);
    }
    if (flag != 'o')
      exit(EXIT_LAUNCHER_FAILED);
    struct drop_in *const drop_in = find_drop_in(optarg);
    if (!drop_in)
      EXIT_WITH_ERROR(0, "--only is \"%s\", which is not a drop-in (see --help)", optarg);
    drop_in->is_selected = true;
    selects_all = false;
  }
  if (optind == argc)
    EXIT_WITH_ERROR(0, "give a program to run (see --help)");
  for (struct drop_in *drop_in = drop_ins; drop_in->name; drop_in++)
    drop_in->is_selected |= selects_all;
  return argv + optind;
}

static void add_to_list(const char *variable, const char *path, bool at_front) {
  const char *const list = getenv(variable);
  char *joined = nullptr;
  if ((list && *list && asprintf(&joined, "%s:%s", at_front ? path : list, at_front ? list : path) < 0) ||
      setenv(variable, joined ? joined : path, true) != 0)
    EXIT_WITH_ERROR(errno, "cannot set %s", variable);
  free(joined);
}

static void enable_drop_in(const struct drop_in *drop_in, const char *library_directory) {
  char path[2 * PATH_MAX];
  const size_t length = (size_t)snprintf(path, sizeof path, "%s/treefft/%s/lib", library_directory, drop_in->name);
  /* This selects libhipfftw and libcufftw. Preloading them would also replace FFTW itself, which has the same symbols.
   */
  add_to_list("LD_LIBRARY_PATH", path, true);
  for (const char *const *file = drop_in->preloaded_files; *file; file++) {
    snprintf(path + length, sizeof path - length, "/%s", *file);
    if (access(path, R_OK) != 0)
      EXIT_WITH_ERROR(errno, "cannot read %s", path);
    /* The existing entries stay first, because a sanitizer's runtime or a profiler must precede other libraries. */
    add_to_list("LD_PRELOAD", path, false);
  }
}

/* The drop-ins are below the directory of libtreefft, in a build directory and in an installation. */
static void enable_selected_drop_ins(void) {
  Dl_info library;
  char library_path[PATH_MAX];
  if (!dladdr(treefft_version(), &library) || !realpath(library.dli_fname, library_path))
    EXIT_WITH_ERROR(errno, "cannot find the directory of libtreefft");
  const char *const directory = dirname(library_path);
  if (strpbrk(directory, " :"))
    EXIT_WITH_ERROR(0, "LD_PRELOAD cannot name a file in \"%s\", which contains a space or a colon", directory);
  for (const struct drop_in *drop_in = drop_ins; drop_in->name; drop_in++)
    if (drop_in->is_selected)
      enable_drop_in(drop_in, directory);
}

/* The path is absolute, as the program may change its working directory. */
static FILE *create_count_file(char path[static PATH_MAX]) {
  const char *const directory = getenv("TMPDIR");
  snprintf(path, PATH_MAX, "%s/treefft-run-XXXXXX", directory && *directory == '/' ? directory : P_tmpdir);
  const int descriptor = mkostemp(path, O_CLOEXEC);
  FILE *const file = descriptor < 0 ? nullptr : fdopen(descriptor, "r");
  if (!file || setenv("TREEFFT_PLAN_COUNT_FILE", path, true) != 0)
    EXIT_WITH_ERROR(errno, "cannot create %s", path);
  return file;
}

/* Runs the command until it ends. Returns zero, or the error number if it cannot be started. */
static int run_program(char **command, int *wait_status) {
  static const int awaited_signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t signals, original_mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < sizeof awaited_signals / sizeof *awaited_signals; i++)
    sigaddset(&signals, awaited_signals[i]);
  signal(SIGCHLD, SIG_DFL); /* if it were ignored, the program's status would be discarded */
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &original_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error_number = posix_spawnp(&child, command[0], nullptr, &attributes, command, environ);
  posix_spawnattr_destroy(&attributes);
  while (!error_number && waitpid(child, wait_status, WNOHANG) == 0) {
    /* The terminal signals the whole process group, so only signals from other processes are forwarded. */
    siginfo_t info;
    if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
      kill(child, info.si_signo);
  }
  return error_number;
}

static void report_plan_counts(FILE *file) {
  long total = 0;
  for (char name[32]; fscanf(file, "%31s", name) == 1;) {
    struct drop_in *const drop_in = find_drop_in(name);
    if (drop_in) {
      drop_in->plan_count++;
      total++;
    }
  }
  for (const struct drop_in *drop_in = drop_ins; drop_in->name; drop_in++)
    if (drop_in->plan_count)
      error(0, 0, "%s served %ld plan%s", drop_in->name, drop_in->plan_count, drop_in->plan_count == 1 ? "" : "s");
  if (!total)
    error(0, 0,
          "the drop-ins served 0 plans. The program created none, links its FFT library statically, or looks up "
          "functions in a library that it opens by path");
}

int main(int argc, char **argv) {
  program_invocation_name = program_invocation_short_name;
  char **const command = parse_flags(argc, argv);
  enable_selected_drop_ins();
  char count_path[PATH_MAX];
  FILE *const count_file = create_count_file(count_path);
  int wait_status = 0;
  const int error_number = run_program(command, &wait_status);
  unlink(count_path);
  if (error_number)
    error(0, error_number, "cannot run %s", command[0]);
  else
    report_plan_counts(count_file);
  fclose(count_file);
  if (error_number)
    return error_number == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
  return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
