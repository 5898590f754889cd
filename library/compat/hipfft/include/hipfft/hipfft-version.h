/* The version of hipFFT whose interface treefft's drop-in provides. */
#ifndef HIPFFT_VERSION_H
#define HIPFFT_VERSION_H

#define hipfftVersionMajor 1
#define hipfftVersionMinor 0
#define hipfftVersionPatch 26
#define hipfftVersionTweak 0

#endif
