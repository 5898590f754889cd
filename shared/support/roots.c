/* Roots of unity. The angle is reduced to the first octant in integers, where that is exact. */
#include "shared/support/roots.h"

#include <math.h>

struct root compute_unit_root(int64_t k, int64_t n) {
  int64_t eighths = 8 * ((k % n + n) % n); /* the angle, in units of pi / (4 n) */
  const bool lower_half = eighths > 4 * n;
  eighths = lower_half ? 8 * n - eighths : eighths;
  const bool left_half = eighths > 2 * n;
  eighths = left_half ? 4 * n - eighths : eighths;
  const bool steep = eighths > n;
  eighths = steep ? 2 * n - eighths : eighths;

  const long double angle = M_PI_4l * (long double)eighths / (long double)n;
  const long double near = cosl(angle), far = eighths == n ? near : sinl(angle);
  const long double cosine = steep ? far : near, sine = steep ? near : far;
  return (struct root){left_half ? -cosine : cosine, lower_half ? sine : -sine};
}
