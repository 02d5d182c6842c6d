// Small pieces of the sentences that analyses and reports write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/machine/basics.h"

namespace cdnasim {

/// The numbers of the lanes in the mask, ascending.
std::vector<int> lanes_of(LaneMask lanes);

/// "0-3, 20-23". An arithmetic run of many lanes is shortened to "0, 2, ... 30".
std::string lane_list(LaneMask lanes);

/// "1 wave", "1,024 waves".
std::string counted(std::int64_t count, std::string_view noun);

/// 0.123 as "12%". What is not quite none or all is never rounded to 0% or 100%.
std::string percent(double fraction);

/// For differences, where small ones matter: "31%", "4.2%", "0.03%".
std::string fine_percent(double fraction);

/// "371 us", "42.5 us", "4.49 us", "0.012 us".
std::string microseconds(double time_us);

/// "512 B", "4.5 KiB", "32 MiB".
std::string byte_size(std::int64_t bytes);

/// "336 TFLOP/s" of 3.36e14 and "FLOP/s".
std::string with_prefix(double value, std::string_view unit);

/// "L2" of "l2", for the levels of memory, and "LDS and VGPRs" of the limits of occupancy.
std::string_view level_name(std::string_view level);
std::string limits_text(const std::vector<std::string>& limits);

/// `part / whole`, or 0 if there is no whole.
constexpr double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace cdnasim
