// What a launch would gain with less of some work, judged from one run.
//
// A launch takes as long as its longest term: the busy time of each resource, and the time that waves would take if
// they never queued for one. Terms of like size add up in part, as they do not overlap fully. How far is read from the
// run itself, as the power p for which the terms' p-norm is the launch's time.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

/// Those up to InFlight belong to a CU, and count only over the CUs in use.
enum class Term : std::uint8_t { Waves, Mfma, Valu, Salu, Lds, L1, InFlight, L2, Llc, Hbm, Atomics, Fences, Dispatch };
inline constexpr int kTerms = 13;
inline constexpr std::array kMemoryTerms{Term::L1,  Term::InFlight, Term::L2,    Term::Llc,
                                         Term::Hbm, Term::Atomics,  Term::Fences};

/// From this load on, slots stand empty for want of a workgroup.
inline constexpr double kDispatchBound = 0.6;

/// Each as a share of the launch's cycles.
struct Terms : std::array<double, kTerms> {
  double& of(Term term) { return (*this)[static_cast<int>(term)]; }
  double of(Term term) const { return (*this)[static_cast<int>(term)]; }
};

class Estimator {
 public:
  /// Keeps references to all three.
  Estimator(const Machine& machine, const Result& result, const std::vector<TimingClass>& timing);

  const Terms& terms() const { return terms_; }
  Term busiest_memory() const;

  /// The share of the launch in which the mean CU has a workgroup.
  double cus_in_use() const { return cus_in_use_; }

  /// The time that a launch with the terms `after` would save.
  double gain_us(const Terms& after) const;

  // Each takes `part` of something out of `terms`.
  void remove_cycles(Terms& terms, Cause cause, double cycles) const;
  void remove_cause(Terms& terms, Cause cause, double part = 1) const;
  void remove_pipe_time(Terms& terms, InstructionIndex index, double part) const;
  void remove_issue(Terms& terms, InstructionIndex index, double part) const;  ///< And its pipe's time.
  void remove_waits_for(Terms& terms, InstructionIndex index, double part) const;
  void remove_traffic(Terms& terms, InstructionIndex index, double part) const;
  void remove_instruction(Terms& terms, InstructionIndex index, double part = 1) const;  ///< All of these.

  /// Has an instruction ask no level for more than `lines`.
  void limit_lines(Terms& terms, InstructionIndex index, double lines) const;

  /// Shares the CUs' work so much better that it takes `factor` as long.
  static void spread(Terms& terms, double factor);

  /// Of the waves' cycles at waits, those that were for this instruction.
  Cycle waited_for(InstructionIndex index) const { return waited_for_[index]; }

 private:
  /// The part of a cause's cycles that would be left if no resource had a queue.
  double unqueued(Cause cause) const;
  double pipe_cycles(InstructionIndex index) const;
  Terms load_of(InstructionIndex index) const;
  void add_resources();
  void fit_power();

  const Machine* machine_;
  const Result* result_;
  const std::vector<TimingClass>* timing_;
  std::map<InstructionIndex, Traffic> traffic_;
  Traffic all_traffic_;
  std::vector<Cycle> waited_for_;
  std::array<double, kUnits> busy_cycles_{};
  double cus_in_use_ = 1, wave_cycles_ = 1, power_ = 1, fence_ns_ = 0;
  Terms terms_{};
};

}  // namespace cdnasim
