/* An NVRTC that supports only the architecture MOCK_ARCHITECTURE, and has no other functions. */

/* NOLINTBEGIN(misc-use-internal-linkage): the library finds these with dlsym(). */
int nvrtcGetNumSupportedArchs(int *count);
int nvrtcGetSupportedArchs(int *architectures);
/* NOLINTEND(misc-use-internal-linkage) */

int nvrtcGetNumSupportedArchs(int *count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int *architectures) {
  architectures[0] = MOCK_ARCHITECTURE;
  return 0;
}
