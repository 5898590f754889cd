/* Table-driven command-line parsing, built on getopt_long(). */
#include "clients/common/cli/flags.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/common/status.h"
#include "shared/support/keyword.h"

enum { MAX_FLAGS = 96, FIRST_LONG_CODE = 256, HELP_COLUMN = 34 };

static bool starts_with_integer(const char *text) { return isdigit((unsigned char)text[*text == '-']); }

bool integer_list_parse(const char *text, const char *separators, struct integer_list *list) {
  while (list->count < TREEFFT_MAX_RANK && starts_with_integer(text)) {
    char *end = nullptr;
    errno = 0;
    list->values[list->count++] = strtoll(text, &end, 10);
    if (errno || !*end)
      return !errno;
    if (!strchr(separators, *end))
      return false;
    text = end + 1;
  }
  return false;
}

int find_in_delimited_list(const char *word, const char *words, char separator) {
  for (int index = 0;; index++) {
    const char *end = strchrnul(words, separator);
    if (find_keyword((const char *[]){word, nullptr}, words, (size_t)(end - words)) == 0)
      return index;
    if (!*end)
      return -1;
    words = end + 1;
  }
}

static treefft_status parse_integer(const struct flag *flag) {
  const int min_value = flag->type == FLAG_POSITIVE;
  struct integer_list list = {0};
  if (!integer_list_parse(optarg, "", &list) || list.values[0] < min_value)
    return FAIL_ARGUMENT("--%s takes a whole number, at least %d, not '%s'", flag->name, min_value, optarg);
  *(int64_t *)flag->target = list.values[0];
  return TREEFFT_SUCCESS;
}

static treefft_status parse_real(const struct flag *flag) {
  char *end = nullptr;
  const double value = strtod(optarg, &end);
  if (end == optarg || *end || !isfinite(value))
    return FAIL_ARGUMENT("--%s takes a finite number, not '%s'", flag->name, optarg);
  *(double *)flag->target = value;
  return TREEFFT_SUCCESS;
}

/* A list continues through the following arguments, as in --length 4 6. */
static treefft_status parse_list(const struct flag *flag, int argc, char **argv) {
  struct integer_list *list = flag->target;
  list->count = 0;
  for (const char *text = optarg;; text = argv[optind++]) {
    if (!integer_list_parse(text, ",x", list))
      return FAIL_ARGUMENT("--%s takes up to %d whole numbers, and cannot take '%s'", flag->name, TREEFFT_MAX_RANK,
                           text);
    if (optind == argc || !starts_with_integer(argv[optind]))
      return TREEFFT_SUCCESS;
  }
}

static treefft_status parse_value(const struct flag *flag, int argc, char **argv) {
  switch (flag->type) {
  case FLAG_ON:
  case FLAG_OFF:
    *(bool *)flag->target = flag->type == FLAG_ON;
    break;
  case FLAG_TEXT:
    *(const char **)flag->target = optarg;
    break;
  case FLAG_NATURAL:
  case FLAG_POSITIVE:
    return parse_integer(flag);
  case FLAG_REAL:
    return parse_real(flag);
  case FLAG_LIST:
    return parse_list(flag, argc, argv);
  case FLAG_CHOICE:
    *(int *)flag->target = find_in_delimited_list(optarg, flag->value, '|');
    if (*(int *)flag->target < 0)
      return FAIL_ARGUMENT("--%s takes %s, not '%s'", flag->name, flag->value, optarg);
  }
  return TREEFFT_SUCCESS;
}

struct getopt_tables {
  int count;
  const struct flag *flags[MAX_FLAGS];
  struct option options[MAX_FLAGS + 1];
  char short_options[2 * MAX_FLAGS + 3];
};

static void add_flags(struct getopt_tables *tables, const struct flag *table) {
  for (const struct flag *flag = table; flag->name && tables->count < MAX_FLAGS; flag++) {
    const int index = tables->count++;
    tables->flags[index] = flag;
    tables->options[index] = (struct option){flag->name, flag->value ? required_argument : no_argument, nullptr,
                                             flag->letter ? flag->letter : FIRST_LONG_CODE + index};
    char *end = strchr(tables->short_options, 0);
    end[0] = flag->letter;
    end[1] = flag->letter && flag->value ? ':' : 0;
  }
}

treefft_status flags_parse(int argc, char **argv, const struct flag *client_flags, const struct flag *common_flags) {
  /* '+' stops getopt from reordering the arguments, which lists rely on, and ':' suppresses its own messages. */
  struct getopt_tables tables = {.short_options = "+:"};
  optind = 1;
  add_flags(&tables, client_flags);
  add_flags(&tables, common_flags);
  while (true) {
    const char *argument = argv[optind];
    const int code = getopt_long(argc, argv, tables.short_options, tables.options, nullptr);
    if (code == -1)
      return optind < argc ? FAIL_ARGUMENT("unexpected argument '%s'", argv[optind]) : TREEFFT_SUCCESS;
    int index = 0;
    while (index < tables.count && tables.options[index].val != code)
      index++;
    if (index == tables.count)
      return code == ':' ? FAIL_ARGUMENT("%s needs a value", argument) : FAIL_ARGUMENT("unknown flag '%s'", argument);
    TRY(parse_value(tables.flags[index], argc, argv));
  }
}

void flags_print(const struct flag *table) {
  for (const struct flag *flag = table; flag->name; flag++) {
    int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
    width += printf("--%s %s", flag->name, flag->value ? flag->value : "");
    if (width >= HELP_COLUMN) {
      putchar('\n');
      width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
  }
}
