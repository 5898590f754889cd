/* Has the soname and the symbol versions of NVIDIA's library, and reports the version zero. */
#include "clients/tests/compat/run/mock_cufft.h"

int cufftGetVersion(int *version) { return *version = 0; }
int cufftPlan1d(int *plan, int, int, int) { return *plan = 0; }
