// Checks for the tests of the CUDA runtime. The first that fails ends the program.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(...)                                                                                \
  ((__VA_ARGS__)                                                                                   \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))

static inline void expectCode(cudaError_t actual, cudaError_t expected, const char *file,
                              int line) {
  if (actual == expected)
    return;
  fprintf(stderr, "%s:%d: %s instead of %s\n", file, line, cudaGetErrorName(actual),
          cudaGetErrorName(expected));
  exit(1);
}
#define OK(...) expectCode((__VA_ARGS__), cudaSuccess, __FILE__, __LINE__)
// The call must also leave its code as the last error, which this clears.
#define FAILS(code, ...)                                                                           \
  (expectCode((__VA_ARGS__), code, __FILE__, __LINE__),                                            \
   expectCode(cudaGetLastError(), code, __FILE__, __LINE__))
#define LAUNCH_FAILS(code, ...) FAILS(code, (__VA_ARGS__, cudaPeekAtLastError()))
