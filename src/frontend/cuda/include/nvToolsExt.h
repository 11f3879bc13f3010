// The older path of NVTX.
#pragma once

#include "nvtx3/nvToolsExt.h"
