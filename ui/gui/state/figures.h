// A run's figures in words. What the run does not know never reads as zero.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ui/gui/state/run.h"

namespace cdnasim::gui {

struct Figure {
  std::string_view kind;  ///< Figures of one kind can be set side by side.
  std::string title, value, note;
  double number = 0;   ///< Lower is better.
  bool noisy = false;  ///< It moves with the timing, so it means nothing where the time does not.
};

/// The cards of the summary.
std::vector<Figure> figures_of(const Run& run);

/// The cycles of a turn of the hottest loop, or of another, in the run's own launch.
double cycles_a_turn(const Run& run, const Loop& loop);

/// Why the run has no figures for the caches and HBM, or empty if it has.
std::string_view why_no_traffic(const Run& run);

/// Nothing if the run lacks that counter, or the addresses that it depends on.
std::optional<std::int64_t> known_counter(const Run& run, const std::string& name);

/// Which part of the launch the run's figures are about, or empty if they are about all of it.
std::string coverage_note(const Run& run);

/// Why the recording ends before the launch does, or empty if it does not.
std::string_view recording_note(const Run& run);

/// What to say of an XCD or CU that has no workgroup: "idle" only if that is known.
std::string_view absence_text(const Run& run);

/// "35%", or a dash if nothing was asked of the cache.
std::string hit_text(const HitCounts& hits);

/// "42.5 µs · 89,210 cycles at 2100 MHz"
std::string time_text(const LaunchTime& time);

std::string_view resource_name(std::string_view resource);

}  // namespace cdnasim::gui
