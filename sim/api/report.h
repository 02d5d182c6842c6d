// The text and JSON that the commands print: report_of(result), or report_of(result, {.json = true}).
#pragma once

#include "sim/api/tools.h"
#include "sim/report/report.h"
