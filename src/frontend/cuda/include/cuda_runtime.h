// Stands in for the toolkit's header. It is included before every CUDA file, and a host compiler
// may include it too.
#pragma once

#define CUDA_VERSION 12000
// Code tests this to learn which headers it has.
#define __CUDA_RUNTIME_H__

#include "lanewise/Qualifiers.h"

#ifdef __CUDA__
#include "lanewise/Device.h"
#endif

#include "cuda_runtime_api.h"

#ifdef __CUDA__
#include "lanewise/SurfaceFunctions.h"
#include "lanewise/TextureFunctions.h"
#endif
