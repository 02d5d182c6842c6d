// Carries out the machine's `mend` values: the engine sees the launch as if its kernel had been changed.
#pragma once

#include <memory>
#include <vector>

#include "model/machine/machine.h"
#include "sim/isa/wave_source.h"
#include "sim/run/run.h"

namespace cdnasim {

/// The workgroup that the kernel works on, for each one that the GPU starts.
class StartOrder {
 public:
  /// `lengths` are those of the workgroups, if the longest are to start first.
  StartOrder(const Job& job, const std::vector<std::int64_t>& lengths);

  std::uint64_t operator()(std::uint64_t started) const;

  /// Gives the workgroups of `result` the numbers that the kernel saw.
  void renumber(Result& result) const;

 private:
  Machine::Mending mend_;
  int xcds_;
  std::int64_t workgroups_, rows_ = 1, columns_ = 1;
  std::vector<std::uint64_t> longest_first_;
};

/// What a mended source needs. It must outlive the source.
struct Mendings {
  const Machine& machine;
  StartOrder order;
  std::vector<InstructionIndex> steering_loads;  ///< Ascending.
};

/// `source` must outlive the result, unless it is given as `owned` too.
std::unique_ptr<WaveSource> mended(WaveSource& source, const Mendings& mendings,
                                   std::unique_ptr<WaveSource> owned = {});

}  // namespace cdnasim
