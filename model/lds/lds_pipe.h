// The LDS of one CU in time. Each pair of SIMDs has a queue, a port in and a port out; all four share the banks.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "model/core/history.h"
#include "model/lds/lds_access.h"
#include "model/machine/core_values.h"

namespace cdnasim {

class LdsPipe {
 public:
  explicit LdsPipe(const CoreValues::LdsTiming& timing) : timing_(timing), pairs_{Pair(timing), Pair(timing)} {}

  /// Sending the address and data holds both the wave and its pair's port for at least this long.
  static int send_cycles(const CoreValues::LdsTiming& timing, const LdsOpcode& opcode) {
    return static_cast<int>(kIssueSlot) + timing.send_dword * opcode.dwords_sent;
  }

  /// When `simd` may issue, or should ask again. The two SIMDs of a pair take turns when both are waiting.
  Cycle request(int simd, Cycle now) {
    Pair& pair = pairs_[simd >> 1];
    const Cycle free = std::max(pair.port_in_free, pair.queue.next_vacancy());
    const bool yields = free <= now && pair.last_sender == simd && std::exchange(waiting_[simd ^ 1], false);
    waiting_[simd] = free > now || yields;
    return yields ? now + kIssueSlot : free;
  }

  /// Returns the cycle at which lgkmcnt drops.
  Cycle send(int simd, const LdsOpcode& opcode, int bank_cycles, Cycle now) {
    Pair& pair = pairs_[simd >> 1];
    pair.last_sender = simd;
    pair.port_in_free = std::max(now, pair.port_in_free) + send_cycles(timing_, opcode);
    // Where conflicts keep earlier accesses in the data queue, the last dword of a write has to wait for an entry.
    if (opcode.dwords_sent > 0)
      pair.port_in_free = std::max(
          pair.port_in_free, round_up(pair.data_queue.vacancy_after(opcode.dwords_sent), kIssueSlot) + kIssueSlot);
    const Cycle banks_start = std::max(pair.port_in_free - kIssueSlot, banks_free_);
    banks_free_ = banks_start + bank_cycles;
    const Cycle leaves = banks_free_ + timing_.queue_linger;
    for (int dword = 0; dword <= opcode.dwords_sent; ++dword) pair.data_queue.add(leaves);
    if (opcode.dwords_returned == 0) return pair.queue.add(banks_free_) + timing_.write_latency;

    const int return_cycles = divide_up(opcode.dwords_returned * 4 * kLanes, timing_.return_bytes);
    pair.port_out_free = std::max(banks_free_, std::max(banks_start, pair.port_out_free) + return_cycles);
    pair.queue.add(pair.port_out_free + timing_.queue_linger);
    return pair.port_out_free + timing_.latency;
  }

  /// When the last access from this SIMD's pair has been sent, and lets go of its wave.
  Cycle sent(int simd) const { return pairs_[simd >> 1].port_in_free; }

  void prefetch() const {
    for (const Pair& pair : pairs_) pair.queue.prefetch(timing_.queue);
  }

 private:
  struct Pair {
    explicit Pair(const CoreValues::LdsTiming& timing) : queue(timing.queue), data_queue(timing.data_queue) {}

    History queue;
    History data_queue;  ///< An entry for each address and each dword of data.
    Cycle port_in_free = 0;
    Cycle port_out_free = 0;
    int last_sender = -1;
  };

  CoreValues::LdsTiming timing_;
  std::array<Pair, 2> pairs_;
  std::array<bool, kSimdsPerCu> waiting_{};
  Cycle banks_free_ = 0;
};

}  // namespace cdnasim
