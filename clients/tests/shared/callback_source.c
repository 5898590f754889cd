/* The classification of callback sources that leave the memory access to the library. */
#include "clients/tests/assertions.h"

#include "shared/layout/callback_source.h"

static void test_source_maps_value_only_for_pure_expressions(void **) {
  static const char *const mapping_sources[] = {"value", "-value /* base = 0; */",
                                                "offset <= 3 || offset != 9 ? value : database",
                                                "offset >= 2 && offset == 4 ? value : -value"};
  static const char *const other_sources[] = {"value;",
                                              "base[offset] + value",
                                              "values[offset]",
                                              "0 // value",
                                              "*(T *)data = value",
                                              "*(T *)data += value",
                                              "*(int *)data <<= value"};
  for (size_t i = 0; i < sizeof mapping_sources / sizeof *mapping_sources; i++)
    assert_true(callback_source_maps_value(mapping_sources[i]));
  for (size_t i = 0; i < sizeof other_sources / sizeof *other_sources; i++)
    assert_false(callback_source_maps_value(other_sources[i]));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_source_maps_value_only_for_pure_expressions)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
