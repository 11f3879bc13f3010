// The vector types, such as float4.
#pragma once

#include "lanewise/Vectors.h"
