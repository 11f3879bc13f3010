// NVRTC is out of scope. A call is an error at build time.
#pragma once

#include "lanewise/api/Common.h"

typedef enum { NVRTC_SUCCESS } nvrtcResult;
typedef struct _nvrtcProgram *nvrtcProgram;

const char *__LW_REFUSED(nvrtcGetErrorString, "NVRTC");
#define __LW_NVRTC(name) nvrtcResult __LW_REFUSED(name, "NVRTC")
__LW_NVRTC(nvrtcVersion);
__LW_NVRTC(nvrtcCreateProgram);
__LW_NVRTC(nvrtcCompileProgram);
__LW_NVRTC(nvrtcDestroyProgram);
__LW_NVRTC(nvrtcGetProgramLog);
__LW_NVRTC(nvrtcGetProgramLogSize);
__LW_NVRTC(nvrtcGetPTX);
__LW_NVRTC(nvrtcGetPTXSize);
__LW_NVRTC(nvrtcGetCUBIN);
__LW_NVRTC(nvrtcGetCUBINSize);
#undef __LW_NVRTC
