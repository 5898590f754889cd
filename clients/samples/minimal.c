/* The smallest complete program: it computes the spectrum of a shifted impulse, which is 1, -i, -1, i. */
#include <stdio.h>
#include <treefft/treefft.h>

int main(void) {
  float values[4][2] = {{0, 0}, {1, 0}};
  const treefft_problem problem = {.rank = 1, .shape = {4}, .in_place = true};
  treefft_plan *plan = NULL;
  void *data = NULL;
  const bool failed = treefft_plan_create(&plan, &problem, NULL) || treefft_allocate(&data, sizeof values) ||
                      treefft_copy(data, values, sizeof values) || treefft_execute(plan, data, data, NULL) ||
                      treefft_copy(values, data, sizeof values);
  if (failed)
    fprintf(stderr, "%s\n", treefft_last_error());
  for (int k = 0; k < 4 && !failed; k++)
    printf("%g%+gi\n", values[k][0] + 0.0, values[k][1] + 0.0); /* adding zero turns -0 into 0 */
  treefft_free(data);
  treefft_plan_destroy(plan);
  return failed;
}
