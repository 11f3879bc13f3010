// cuRAND's API for the host is out of scope, and its use is an error at build time. The generators
// for device code are in curand_kernel.h.
#pragma once

#include "cuda_runtime.h"

#define __LW_CURAND __attribute__((unavailable("lanewise does not have cuRAND's host API")))
typedef struct curandGenerator_st *curandGenerator_t __LW_CURAND;
typedef int curandRngType_t __LW_CURAND;
typedef int curandOrdering_t __LW_CURAND;
typedef unsigned curandDirectionVectors32_t[32] __LW_CURAND;
typedef unsigned long long curandDirectionVectors64_t[64] __LW_CURAND;
#undef __LW_CURAND
