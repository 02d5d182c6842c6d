// What the device did between two moments, timed or not.
#pragma once

#include <valarray>

#include "sim/engine/device.h"

namespace cdnasim {

using Numbers = std::valarray<double>;

/// Arrays "by step" have an entry for each instruction, and a last one for the start of a wave.
struct Interval {
  /// All that the device has counted since the launch began.
  static Interval so_far(const LaunchContext& launch, const Device& device);

  Interval& operator+=(const Interval& other);
  Interval& operator-=(const Interval& other);
  Interval& operator*=(double factor);

  /// Of each step, over all XCDs.
  Numbers total_executions() const;

  double cycles = 0;   ///< That were timed, by the mean of how far the waves have come: CUs run ahead of the windows.
  Numbers xcd_cycles;  ///< The same for each XCD.

  /// `cycles` times the CUs that held a wave, and times the resident workgroups. They are not counted as the device
  /// runs, but set from a census.
  double cu_cycles = 0, workgroup_cycles = 0;

  std::vector<Numbers> executions;  ///< By XCD and step.
  Numbers stalls;                   ///< By step and cause: the cycles that differ from one execution to the next.

  /// For each kind of resource, the busy cycles of each one. The units of all CUs count as one.
  enum Resource : std::uint8_t {
    Mfma,
    Valu,
    Lds,
    AddressUnit,
    L2Channel,
    Link,
    LlcChannel,
    AtomicUnit,
    HbmChannel,
    Resources
  };
  std::array<Numbers, Resources> busy;

  /// Reads. Scalar is no cache: its "misses" are the share of L2's reads that fetch code or scalar data.
  enum Level : std::uint8_t { L1, L2, Llc, Scalar, Levels };
  Numbers lookups = Numbers(Levels), misses = Numbers(Levels);
};

inline Interval operator-(Interval later, const Interval& earlier) { return later -= earlier; }
inline Interval operator*(Interval interval, double factor) { return interval *= factor; }
inline Interval operator+(Interval first, const Interval& second) { return first += second; }

}  // namespace cdnasim
