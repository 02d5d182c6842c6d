#pragma once

#include "sim/analysis/time_change.h"
#include "ui/cli/output.h"

namespace cdnasim::ui {

/// What `run --json` prints.
Json result_json(const Result& result);

/// {time_us, noise, cycles, clock_mhz, cache_state}
Json time_json(const LaunchTime& time);

/// {time_change, verdict}
Json change_json(const TimeChange& change);

/// {cause: cycles} for the causes that have any.
Json causes_json(const CauseCycles& cycles);

/// {xcd, workgroups, l1_hit_rate, l2_hit_rate, ...} for each.
Json xcds_json(const std::vector<XcdStats>& xcds);

}  // namespace cdnasim::ui
