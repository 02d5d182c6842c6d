#pragma once

#include "sim/result/result.h"
#include "ui/cli/output.h"

namespace cdnasim::cli {

/// What `run --json` prints.
Json result_json(const Result& result);

/// {cause: cycles} for the causes that have any.
Json causes_json(const CauseCycles& cycles);

/// {xcd, workgroups, l1_hit_rate, l2_hit_rate, ...} for each.
Json xcds_json(const std::vector<XcdStats>& xcds);

}  // namespace cdnasim::cli
