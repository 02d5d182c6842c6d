#pragma once

#include "sim/result/result.h"

namespace cdnasim::saved {

/// Throws InputError if an index or an enumerator in `result` is out of range, so that no user of it need check.
void check_consistency(const Result& result);

}  // namespace cdnasim::saved
