// Diagnostics for source callbacks. A missing return value and a statement with no effect become errors. NVRTC's
// warnings about unused names are suppressed, because they could push an error out of the truncated log.
#ifdef __HIP__
#pragma clang diagnostic error "-Wreturn-type"
#pragma clang diagnostic error "-Wunused-value"
#else
#pragma nv_diag_error 174, 940, 2809, 2810
#pragma nv_diag_suppress 177, 550
#endif
