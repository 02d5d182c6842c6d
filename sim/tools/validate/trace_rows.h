// A thread trace holds a few waves, so it is compared wave for wave and not in totals.
#pragma once

#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// Throws InputError if the trace is of other code.
void check_same_code(const Result& traced, const Job& job, const std::filesystem::path& folder);

void add_trace_rows(const Result& traced, const Result& simulated, const ValidationOptions& options,
                    Validation& validation);

}  // namespace cdnasim::validation
