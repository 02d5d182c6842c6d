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

/// What a table keeps of a result.
struct LaunchTime {
  double time_us = 0;
  double noise = 0;
  Cycle cycles = 0;
  double clock_mhz = 0;
  CacheState cache_state = CacheState::Unknown;

  /// "46.6 us (67,516 cycles at 1528 MHz)".
  std::string text() const;
};

LaunchTime launch_time(const Result& result);

/// B against A.
struct TimeChange {
  double change = 0;  ///< B's time over A's, minus 1.
  double noise = 0;   ///< The larger of the two runs'.
  TimeVerdict verdict = TimeVerdict::Same;

  /// "31% slower", "4.2% faster" or "no different (+1.2%, within the noise of 5.0%)".
  std::string text() const;

  /// For a table: "+31%", "-4.2%" or "same".
  std::string short_text() const;
};

TimeChange time_change(NoisyTime a, NoisyTime b);
TimeChange time_change(const LaunchTime& a, const LaunchTime& b);

/// What two results have in common to be compared by. A hardware thread trace holds a few CUs of its launch, without
/// the fixed cost of starting it, and may lack the clock.
enum class TimeBasis : std::uint8_t {
  Time,        ///< Two simulations, or two thread traces.
  Cycles,      ///< Two thread traces, of which one lacks the clock.
  WaveTime,    ///< One of each, by the life of the mean wave.
  WaveCycles,  ///< The same, without the clock.
};

/// "time", "cycles", "wave_time" or "wave_cycles".
std::string_view name_of(TimeBasis basis);

TimeBasis time_basis(const Result& a, const Result& b);

/// By their time_basis.
TimeChange time_change(const Result& a, const Result& b);

/// False for a thread trace without its clock.
inline bool has_time(const Result& result) { return result.time_us > 0; }

inline bool is_from_hardware(const Result& result) { return result.utilization.empty(); }

/// How long the mean wave lives, in cycles.
double mean_wave_cycles(const Result& result);

/// "Caches start cold; the noise is 1.2%."
std::string conditions_text(CacheState caches, double noise);

/// "Costs 5.6 us, 13% of the time (22,100 cycles).", or the estimate until the finding of `result` is priced.
std::string cost_text(const Finding& finding, const Result& result);

}  // namespace cdnasim
