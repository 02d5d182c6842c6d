#include "global.h"
#include "lds.h"
#include "values.h"
