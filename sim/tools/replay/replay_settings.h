// Which changes to the machine a replay can answer, and in which memory mode.
#pragma once

#include <string>
#include <vector>

#include "sim/tools/replay/replay.h"

namespace cdnasim {

/// The request's settings, and then those of its what-ifs. Throws InputError for an unknown what-if.
std::vector<std::string> requested_settings(const ReplayRequest& request);

/// Those that change how long memory takes to answer, which recorded latencies cannot follow.
std::vector<std::string> settings_needing_model(const ReplayRequest& request);

/// Sets Replay::idle_settings, and adds to the prediction's assumptions why they are idle, or that they chose the mode.
/// `assumed` are the settings that the replay has without being asked.
void explain_settings(const ReplayRequest& request, const std::vector<std::string>& assumed, bool has_addresses,
                      Replay& replay);

}  // namespace cdnasim
