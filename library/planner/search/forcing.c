/* Parses the list of forced names, and matches it against trees. */
#include "library/planner/search/forcing.h"

#include <string.h>

#include "library/planner/search/leaf_names.h"
#include "library/planner/search/search.h"
#include "shared/support/integer_math.h"

/* One name in the list, without the optional prefix "CS_". A length of zero marks the end. */
struct forced_name {
  const char *text;
  size_t length;
};

static struct forced_name get_first_name(const char *list) {
  list += strspn(list, ", ");
  list += strncmp(list, "CS_", 3) == 0 ? 3 : 0;
  return (struct forced_name){list, strcspn(list, ", ")};
}

static struct forced_name get_next_name(struct forced_name name) { return get_first_name(name.text + name.length); }

static bool is_equal(struct forced_name forced, const char *name) {
  return strlen(name) == forced.length && strncmp(name, forced.text, forced.length) == 0;
}

/* A leaf also matches its name without the prefix "KERNEL_". */
static bool matches(struct forced_name forced, const char *name) {
  static const char prefix[] = "KERNEL_";
  return is_equal(forced, name) ||
         (strncmp(name, prefix, strlen(prefix)) == 0 && is_equal(forced, name + strlen(prefix)));
}

bool forcing_includes_name(const char *forced_names, const char *name) {
  for (struct forced_name forced = get_first_name(forced_names ? forced_names : ""); forced.length;
       forced = get_next_name(forced))
    if (matches(forced, name))
      return true;
  return false;
}

static bool occurs_in_subtree(struct forced_name forced, const struct child *child) {
  const struct node *const node = child->node;
  bool occurs = matches(forced, child_get_name(child)) || (node->pass && matches(forced, node_get_tiling_name(node)));
  for (int c = 0; c < node->child_count; c++)
    occurs = occurs || occurs_in_subtree(forced, &node->child[c]);
  return occurs;
}

bool forcing_accepts_tree(const char *forced_names, const struct node *root) {
  struct forced_name forced = get_first_name(forced_names);
  bool is_accepted = matches(forced, root->name);
  for (forced = get_next_name(forced); is_accepted && forced.length; forced = get_next_name(forced))
    is_accepted = occurs_in_subtree(forced, &(struct child){.node = root});
  return is_accepted;
}

void forcing_check_names(struct arena *arena, const char *forced_names) {
  struct text all_names = {.arena = arena};
  for (const struct scheme *scheme = schemes; scheme->propose; scheme++)
    if (scheme->name)
      text_append(&all_names, " %s", scheme->name);
  for (int i = 0; i < NAME_COUNT; i++)
    text_append(&all_names, " %s", leaf_names[i]);
  for (struct forced_name forced = get_first_name(forced_names); forced.length; forced = get_next_name(forced)) {
    bool is_known = false;
    for (const struct scheme *scheme = schemes; scheme->propose; scheme++)
      is_known = is_known || (scheme->name && matches(forced, scheme->name));
    for (int i = 0; i < NAME_COUNT; i++)
      is_known = is_known || matches(forced, leaf_names[i]);
    if (!is_known)
      arena_fail(arena, TREEFFT_INVALID_ARGUMENT, "options.scheme has the unknown scheme \"%.*s\"; the names are%s",
                 (int)minimum((int64_t)forced.length, 100), forced.text, all_names.data);
  }
}
