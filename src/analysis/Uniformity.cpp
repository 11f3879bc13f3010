#include "analysis/Uniformity.h"
