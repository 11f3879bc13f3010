// The runtime API, for C and C++.
#pragma once

#include "lanewise/api/Graphs.h"
#include "lanewise/api/Launches.h"
#include "lanewise/api/Refused.h"
#include "lanewise/api/Textures.h"
#include "library_types.h"
