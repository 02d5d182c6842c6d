// Which banks a run's LDS instructions crowd, and when.
#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/lds/lds_banks.h"
#include "sim/isa/timing_class.h"
#include "sim/result/result.h"
#include "ui/gui/logic/time_range.h"

namespace cdnasim::gui {

inline constexpr int kMaxShownBanks = 64;

/// For each bank, the passes that it needs within one lane group: 0 if unused, 1 if free of conflicts.
using BankDepths = std::array<float, kMaxShownBanks>;

/// The lanes of `group` that want another dword from the bank of `touch`.
LaneMask rivals_of(const LaneGroupPasses& group, const BankTouch& touch);

/// An access may queue for the banks after it issues, so its turn on them is drawn back from when it completes.
inline Cycle leaves_banks(const Event& event) { return event.issue() + std::max<Cycle>(event.latency, event.busy); }

struct BankRow {
  InstructionIndex instruction = 0;
  int banks = 0;        ///< 0 if its addresses are not known.
  BankDepths depths{};  ///< Of its worst execution.
  bool misaligned = false;

  void show(const LdsExplanation& explanation);
};

class LdsProfile {
 public:
  static constexpr int kMoments = 256;

  LdsProfile() = default;
  LdsProfile(const Machine& machine, const Result& result, std::span<const TimingClass> timing);

  /// The LDS instructions that ran, in program order.
  const std::vector<BankRow>& rows() const { return rows_; }
  int banks() const { return banks_; }

  /// The deepest that each bank gets in each of kMoments equal parts of span(). Empty if no access was recorded.
  const std::vector<BankDepths>& over_time() const { return over_time_; }
  const TimeRange& span() const { return span_; }

  /// The cycles that a recorded LDS event loses to conflicts and misalignment.
  int lost_cycles(const Event& event) const;

 private:
  struct Access {
    std::array<std::uint8_t, kMaxShownBanks> depths;
    int lost_cycles = 0;
    int last_moment = -1;
  };

  void add_recording(const Machine& machine, const Recording& recording, std::span<const TimingClass> timing);
  void add_rows(const Machine& machine, const Result& result, std::span<const TimingClass> timing);

  std::unordered_map<std::uint64_t, Access> accesses_;  // By instruction and link.
  std::vector<BankRow> rows_;
  std::vector<BankDepths> over_time_;
  TimeRange span_;
  int banks_ = 32;
};

}  // namespace cdnasim::gui
