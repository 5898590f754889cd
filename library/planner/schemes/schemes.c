/* The table of schemes, as the array that the search reads. */
#include "library/planner/schemes/schemes.h"

#define X(name, function, is_last_resort) {name, function, is_last_resort},
const struct scheme schemes[] = {SCHEMES(X){}};
#undef X
