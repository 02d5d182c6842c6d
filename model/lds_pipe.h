// The LDS of one CU in time. Each pair of SIMDs has a queue, a port in and a port out; all four share the banks.
#pragma once

#include <algorithm>
#include <array>

#include "model/core_values.h"
#include "model/history.h"
#include "model/lds_access.h"

namespace cdnasim {

class LdsPipe {
 public:
  explicit LdsPipe(const CoreValues::LdsTiming& timing)
      : timing_(timing), pairs_{Pair{History(timing.queue)}, Pair{History(timing.queue)}} {}

  /// Sending the address and data holds both the wave and its pair's port.
  static int send_cycles(const CoreValues::LdsTiming& timing, const LdsOpcode& opcode) {
    return static_cast<int>(kIssueSlot) + timing.send_dword * opcode.dwords_sent;
  }

  Cycle accepts_at(int simd) const { return pairs_[simd / 2].queue.next_vacancy(); }

  /// Returns the cycle at which lgkmcnt drops.
  Cycle send(int simd, const LdsOpcode& opcode, int bank_cycles, Cycle now) {
    Pair& pair = pairs_[simd / 2];
    pair.port_in_free = std::max(now, pair.port_in_free) + send_cycles(timing_, opcode);
    const Cycle banks_start = std::max(pair.port_in_free - kIssueSlot, banks_free_);
    banks_free_ = banks_start + bank_cycles;
    if (opcode.dwords_returned == 0) return pair.queue.add(banks_free_) + timing_.write_latency;

    const int return_cycles = divide_up(opcode.dwords_returned * 4 * kLanes, timing_.return_bytes);
    pair.port_out_free = std::max(banks_free_, std::max(banks_start, pair.port_out_free) + return_cycles);
    return pair.queue.add(pair.port_out_free) + timing_.latency;
  }

 private:
  struct Pair {
    History queue;
    Cycle port_in_free = 0;
    Cycle port_out_free = 0;
  };

  CoreValues::LdsTiming timing_;
  std::array<Pair, 2> pairs_;
  Cycle banks_free_ = 0;
};

}  // namespace cdnasim
