// Stands in for the toolkit's header. It is included before every CUDA file, and a host compiler
// may include it too.
#pragma once

#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
// Code tests these to learn which headers it has.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#include "lanewise/Qualifiers.h"

#ifdef __CUDA__
#include "lanewise/Device.h"
#endif

#include "lanewise/HostApi.h"
