// treefft's header from C++. It passes host memory, so it is for the CPU back end.
#include <complex>
#include <treefft/treefft.h>
#include <vector>

int main() {
  std::vector<std::complex<float>> data{1, 2, 3, 4};
  treefft_problem problem{};
  problem.rank = 1;
  problem.shape[0] = data.size();
  problem.in_place = true;
  treefft_plan *plan = nullptr;
  if (treefft_plan_create(&plan, &problem, nullptr) || treefft_execute(plan, data.data(), nullptr, nullptr) ||
      treefft_synchronize(nullptr))
    return 1;
  treefft_plan_destroy(plan);
  return data[1] == std::complex<float>(-2, 2) ? 0 : 2;
}
