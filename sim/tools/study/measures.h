// The figures that a study can take from a result.
#pragma once

#include <string>

#include "sim/tools/study/study.h"

namespace cdnasim {

/// `name` is one of docs/guide/studies.md, a stall cause or a counter. Throws InputError for any other.
Figure measure(const Result& result, const std::string& name);

/// What a column of that measure is headed.
std::string measure_heading(const std::string& name);

}  // namespace cdnasim
