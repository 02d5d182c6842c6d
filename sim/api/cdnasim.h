// The whole library. docs/library.md is its manual.
#pragma once

#include "sim/api/report.h"
#include "sim/api/result.h"
#include "sim/api/run.h"
#include "sim/api/tools.h"
