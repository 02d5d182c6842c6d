// Whether one run is faster than another. Whatever sets two runs side by side asks here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/result/result.h"

namespace cdnasim {

enum class TimeVerdict : std::uint8_t { Faster, Slower, Same };

/// "faster", "slower" or "same".
std::string_view name_of(TimeVerdict verdict);

/// A time, in any unit, and the fraction of it within which another is no different.
struct NoisyTime {
  double time = 0;
  double noise = 0;
};

/// B against A.
struct TimeChange {
  double change = 0;  ///< B's time over A's, minus 1.
  double noise = 0;   ///< The larger of the two runs'.
  TimeVerdict verdict = TimeVerdict::Same;

  /// "31% slower", "4.2% faster" or "no different (+1.2%, within the noise of 5.0%)".
  std::string text() const;
};

TimeChange time_change(NoisyTime a, NoisyTime b);

/// False for a hardware thread trace, which records cycles but not the clock.
inline bool has_time(const Result& result) { return result.time_us > 0; }

/// Unless both have a time, this compares the cycles of their mean waves, which is all that a thread trace knows.
TimeChange time_change(const Result& a, const Result& b);

/// How long the mean wave lives, in cycles.
double mean_wave_cycles(const Result& result);

/// "Costs 5.6 us, 13% of the time (22,100 cycles).", or empty until the finding of `result` is priced.
std::string cost_text(const Finding& finding, const Result& result);

}  // namespace cdnasim
