// Our NVTX has the names of streams and events in its main header.
#pragma once

#include "nvToolsExt.h"
