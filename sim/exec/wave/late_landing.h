// Holds back what a wave's memory instructions do until a wait forces them, to show what missing waits can cause.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/isa/timing_class.h"

namespace cdnasim {

struct Access;
struct Wave;

class LateLanding {
 public:
  /// Starts an instruction, whose accesses `hold` then collects. A full counter first lands its oldest.
  void begin(const TimingClass& timing, Wave& wave);

  /// Keeps a copy to deliver later, and with `in_lds` also to perform then.
  std::shared_ptr<Access> hold(const Access& access, bool in_lds);

  /// Lands what these counts guarantee, and no more.
  void wait(int vmcnt, int lgkmcnt, Wave& wave);

 private:
  struct Held {
    std::shared_ptr<Access> access;
    bool in_lds;
  };
  using Queue = std::deque<std::vector<Held>>;

  static void land(Queue& queue, std::size_t left, Wave& wave);

  Queue vector_memory_;  ///< In order, by vmcnt.
  Queue lds_;            ///< In order, by lgkmcnt.
  Queue flat_memory_;    ///< In any order, so only a vmcnt of 0 says anything.
  Queue unordered_;      ///< Scalar and flat LDS accesses: likewise for lgkmcnt.
  Unit unit_ = Unit::Vmem;
  bool flat_ = false;
};

/// Delivers an access that has been performed: now, or when a wait forces it.
void finish(Access& access, Wave& wave);

/// Performs and delivers an access to the workgroup's LDS: now, or when a wait forces it.
void access_lds(Access& access, Wave& wave);

}  // namespace cdnasim
