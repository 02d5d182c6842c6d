// A schedule unrolled from its prologue to its last tile, and what each access to LDS depends on.
//
// As in TensileLite's validator, a load counts as touching its operand's whole tile, so a verdict does not rest on
// how a tile is laid out.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/tools/schedule/generate/phases.h"
#include "sim/tools/schedule/schedule_report.h"

namespace cdnasim::schedule {

/// The two counters of a wait. Arrays of two are indexed by it.
inline constexpr int kLoads = 0;
inline constexpr int kReads = 1;

constexpr int SyncOp::* count_field(int counter) { return counter == kLoads ? &SyncOp::vlcnt : &SyncOp::dscnt; }
constexpr const char* counter_name(int counter) { return counter == kLoads ? "vlcnt" : "dscnt"; }

/// Enough for the steady state with three buffers.
inline constexpr int kUnrolled = 3;

/// One step in one iteration. The counts are those before it.
struct Executed {
  Step step;
  int path = 0;  ///< Whose lists placed it.
  Phase phase = Phase::Loop;
  int iteration = 0;  ///< -1 in the prologue.
  int barriers = 0;
  std::array<int, 2> issued{};
  std::array<int, 2> complete{};

  SchedulePosition position() const { return {path, step}; }
};

struct Dependence {
  enum class Kind : std::uint8_t {
    Operand,  ///< An MFMA or a pack takes what an LDS read brings, or an LDS write what a load brings.
    Filled,   ///< An LDS read takes what a load or an LDS write of any wave brings.
    Freed,    ///< A load or an LDS write overwrites what any wave reads.
  };

  Kind kind = Kind::Operand;
  Side side = kSideA;
  const Executed* producer = nullptr;
  const Executed* consumer = nullptr;

  /// On the producer's path: an Operand's consumer, or the last barrier before another. Null if there is no such
  /// barrier.
  const Executed* deadline = nullptr;

  int counter() const { return family_of(producer->step.stream) == Stream::GrA ? kLoads : kReads; }

  /// Whether a wait could meet it: the deadline comes after the producer.
  bool in_reach() const { return deadline != nullptr && deadline > producer; }
  bool met() const { return in_reach() && deadline->complete[counter()] > producer->issued[counter()]; }

  /// The largest count with which a wait just before `point` covers the producer; negative if it cannot.
  int count_at(const Executed& point) const { return point.issued[counter()] - producer->issued[counter()] - 1; }

  /// The last wait on its counter between producer and deadline, or null.
  const Executed* last_wait(const Schedule& schedule) const;
};

class Pipeline {
 public:
  explicit Pipeline(const Schedule& schedule);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  const std::vector<Dependence>& dependences() const { return dependences_; }
  bool all_met() const;

 private:
  struct Run {
    std::vector<Executed> steps;
    std::vector<const Executed*> barriers;

    // By K tile, then side.
    std::vector<std::array<std::vector<const Executed*>, 2>> loads;
    std::vector<std::array<std::vector<const Executed*>, 2>> writes;
    std::vector<std::array<std::vector<const Executed*>, 2>> reads;  ///< In the order of their numbers.
  };

  Run unroll(int path) const;
  void index(Run& run) const;
  void add_operands(const Run& run);
  void add_buffer_uses(const Run& run, const Run& other, int tile, Side side);

  const Schedule& schedule_;
  std::vector<Run> runs_;
  std::vector<Dependence> dependences_;
};

}  // namespace cdnasim::schedule
