/* The one difference between libhipfftw and libcufftw. */
#include "library/compat/device.h"

const treefft_vendor drop_in_vendor = DROP_IN_VENDOR;
