/* Marks the functions of treefft's hipFFT drop-in. */
#ifndef HIPFFT_EXPORT_H
#define HIPFFT_EXPORT_H

#define HIPFFT_EXPORT __attribute__((visibility("default")))

#endif
