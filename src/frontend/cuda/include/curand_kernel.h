// cuRAND's pseudorandom generators for device code.
#pragma once

#include "cuda_runtime.h"

#include <math.h>

#include "lanewise/random/Mrg.h"
#include "lanewise/random/Philox.h"
#include "lanewise/random/Xorwow.h"

#include "lanewise/random/Uniform.h"

#include "lanewise/random/Normal.h"
#include "lanewise/random/Poisson.h"
