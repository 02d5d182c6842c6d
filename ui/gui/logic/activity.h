// The sixteen causes and eight units, folded into as few kinds as colours can tell apart.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/isa/timing_class.h"
#include "sim/result/cause.h"

namespace cdnasim::gui {

enum class Activity : std::uint8_t {
  Mfma,
  Valu,
  Scalar,
  Lds,
  Memory,
  Conflict,  ///< Of the LDS banks, never of a wave.
  PipeStall,
  LdsStall,
  MemoryStall,
  Barrier,
  OtherStall,
};
inline constexpr int kActivities = 11;

/// An amount of each activity.
struct Mix : std::array<float, kActivities> {
  float& of(Activity activity) { return (*this)[static_cast<int>(activity)]; }
  float of(Activity activity) const { return (*this)[static_cast<int>(activity)]; }
};

constexpr bool is_stall(Activity activity) { return activity >= Activity::PipeStall; }

constexpr Activity activity_of(Unit unit) {
  switch (unit) {
    case Unit::Mfma: return Activity::Mfma;
    case Unit::Valu: return Activity::Valu;
    case Unit::Lds: return Activity::Lds;
    case Unit::Vmem: return Activity::Memory;
    default: return Activity::Scalar;
  }
}

/// What a wave does while an instruction of `unit` spends cycles on `cause`.
constexpr Activity activity_of(Cause cause, Unit unit = Unit::Salu) {
  switch (cause) {
    case Cause::Issue: return activity_of(unit);
    case Cause::Arbitration:
    case Cause::ValuBusy:
    case Cause::MfmaBusy:
    case Cause::Interlock: return Activity::PipeStall;
    case Cause::LdsQueue:
    case Cause::WaitLds: return Activity::LdsStall;
    case Cause::MemoryQueue:
    case Cause::WaitVmem:
    case Cause::WaitSmem:
    case Cause::Drain: return Activity::MemoryStall;
    case Cause::Barrier: return Activity::Barrier;
    default: return Activity::OtherStall;
  }
}

/// What a wave spends its cycles on after an instruction of this kind has issued.
constexpr Cause cause_of_hold(TimingKind kind) {
  if (kind == TimingKind::End) return Cause::Drain;
  return kind == TimingKind::Nop || kind == TimingKind::Sleep ? Cause::Nop : Cause::Issue;
}

constexpr std::string_view name_of(Activity activity) {
  constexpr std::array<std::string_view, kActivities> kNames{"MFMA",        "VALU",          "scalar",     "LDS",
                                                             "memory",      "bank conflict", "pipe busy",  "LDS wait",
                                                             "memory wait", "barrier",       "other stall"};
  return kNames[static_cast<int>(activity)];
}

inline Mix mix_of(const CauseCycles& cycles, Unit unit = Unit::Salu) {
  Mix mix{};
  for (int i = 0; i < kCauses; ++i) mix.of(activity_of(static_cast<Cause>(i), unit)) += static_cast<float>(cycles[i]);
  return mix;
}

}  // namespace cdnasim::gui
