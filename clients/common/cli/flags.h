/* Table-driven command-line parsing. The tables also produce the help text. */
#pragma once

#include "treefft/treefft.h"

/* The type that a flag's `target` points to. */
enum flag_type {
  FLAG_ON,       /* bool */
  FLAG_OFF,      /* bool */
  FLAG_TEXT,     /* const char * */
  FLAG_NATURAL,  /* int64_t, at least 0 */
  FLAG_POSITIVE, /* int64_t, at least 1 */
  FLAG_REAL,     /* double, finite */
  FLAG_LIST,     /* struct integer_list */
  FLAG_CHOICE    /* int: the index among the words of `value`, which '|' separates */
};

struct integer_list {
  int count;
  int64_t values[TREEFFT_MAX_RANK];
};

/* A table ends with {0}. */
struct flag {
  const char *name;
  char letter;
  enum flag_type type;
  void *target;
  const char *value; /* the argument's name in the help text; null if the flag takes none */
  const char *help;
};

/* Parses the command line with the flags of both tables. */
treefft_status flags_parse(int argc, char **argv, const struct flag *client_flags, const struct flag *common_flags);
void flags_print(const struct flag *table);

/* Appends integers that any of the `separators` separate. Returns false if the text is anything else. */
bool integer_list_parse(const char *text, const char *separators, struct integer_list *list);
/* Returns the index of `word` in the `separator`-delimited `words`, ignoring case, or -1. */
int find_in_delimited_list(const char *word, const char *words, char separator);
