// A recording holds a few CUs of its launch. This says what the rest leave them of the memory system, and which level
// answers an access that has no addresses.
#pragma once

#include <string>
#include <vector>

#include "model/machine/machine.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {

class DeviceLoad {
 public:
  DeviceLoad(const Machine& machine, const ThreadTrace& trace, bool has_addresses);

  /// The machine with the recorded CUs' share of the caches, the bandwidths and the power. The others are taken to do
  /// the same at the same time.
  Machine share_of(Machine machine) const;

  /// `chance`, from 0 to 1, decides where only some accesses of a kind hit.
  Home home_of(const MemoryShape& shape, double chance) const;

  std::vector<std::string> assumptions() const;

 private:
  bool has_addresses_;
  double crowd_ = 1;      ///< The launch's work over the recorded work.
  double xcd_crowd_ = 1;  ///< The same within an XCD.
  double shared_ = 0;     ///< The part of the loads that another CU of the XCD has already brought into L2.
  Home data_ = Home::Hbm;
  Home scratch_ = Home::L2;
};

}  // namespace cdnasim
