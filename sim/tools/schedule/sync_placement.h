#pragma once

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim::schedule {

/// Keeps the schedule's barriers, adds those that are missing, and replaces its waits with the latest and loosest that
/// are safe. A dscnt wait also covers the reads that are `age` MFMAs old, which saves later waits. SYNC must be the
/// first key. Returns false if no waits can make the schedule safe.
bool place_sync(Schedule& schedule, int age);

}  // namespace cdnasim::schedule
