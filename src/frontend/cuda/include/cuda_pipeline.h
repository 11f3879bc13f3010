// The primitives of pipelines. `cuda::pipeline` is part of libcu++.
#pragma once

#include "cuda_pipeline_primitives.h"
