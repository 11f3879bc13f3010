// What all parts of the runtime API need. These headers are read as C, as C++ and as CUDA.
//
// The C functions have the signatures of CUDA 12. Where CUDA 11 or 13 has another, C++ gets that as
// an overload.
#pragma once

#include "../Qualifiers.h"
#include "../Vectors.h"

#include <stddef.h>

#define CUDART_VERSION 12000
// Code tests these to learn which headers it has.
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#ifdef __cplusplus
#define __LW_BEGIN_C extern "C" {
#define __LW_END_C }
#define __LW_DEFAULT(value) = value
#else
#define __LW_BEGIN_C
#define __LW_END_C
#define __LW_DEFAULT(value)
#endif

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

// A call is an error only if code is generated for it, so that a header may have unused ones.
#ifdef __cplusplus
#define __LW_REFUSED(name, what) name(...) __attribute__((error("lanewise does not support " what)))
#else
#define __LW_REFUSED(name, what) name() __attribute__((error("lanewise does not support " what)))
#endif
