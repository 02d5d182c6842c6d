// What barriers, flags, waits and cache controls guarantee to the waves of one workgroup, by "Memory Model GFX942" in
// LLVM's AMDGPU user guide.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/tools/check/order/clock.h"

namespace cdnasim::check {

/// Poll: a coherent read that decides what the wave does. It races with no atomic.
enum class Role : std::uint8_t { Read, Poll, Atomic, Write };

/// One execution of a memory instruction.
struct Accessor {
  std::uint32_t workgroup = 0;
  InstructionIndex instruction = 0;
  std::uint32_t number = 0, sequence = 0;  ///< See Operation.
  std::uint8_t wave = 0;
  Queue queue = Queue::Vmem;
  Role role = Role::Read;
  bool bulk = false;  ///< Its lanes have different addresses.

  // What it hands over to a wave that reads what it wrote.
  QueueCounts complete{};
  std::shared_ptr<const Knowledge> knowledge;

  Handover handover(Joiner& joiner) const;
};

class Ordering {
 public:
  /// The histories and the joiner must outlive it.
  Ordering(std::uint32_t workgroup, std::span<WaveHistory> waves, Joiner& joiner);

  /// Operation `number` of `wave`, which has just been issued. It hands nothing over unless it `releases`.
  Accessor accessor(int wave, std::uint32_t number, Role role, bool releases) const;

  // These take effect when operation `number` is known to be complete.
  void acquire(int wave, std::uint32_t number, Handover handover);
  void write_back(int wave, std::uint32_t number);

  /// ROCm's grid sync invalidates the L1 before it waits, and not after. That is enough there, because every wave of
  /// the launch does so, and loads nothing more until all have arrived.
  void acquire_from_grid(int wave, std::uint32_t number, Handover handover);

  void fill_l1() { l1_is_empty_ = false; }
  void invalidate_l1(int wave);
  void invalidate_scalar_cache(int wave);
  void waited(int wave);
  void pass_barrier();

  /// What `wave` knows of the wave that made `access`: at all, or as of the last invalidation of a cache.
  Stamp known(int wave, const Accessor& access) const;
  Stamp known_to_l1(int wave, const Accessor& access) const;
  Stamp known_to_scalar_cache(int wave, const Accessor& access) const;

 private:
  struct Pending {
    std::uint32_t number;
    Handover handover;
  };
  struct Wave {
    std::shared_ptr<const Knowledge> knowledge;
    std::vector<Pending> pending;
  };

  Knowledge& changed(int wave);
  Stamp own_stamp(int wave) const;

  std::uint32_t workgroup_;
  std::span<WaveHistory> histories_;
  Joiner& joiner_;
  std::vector<Wave> waves_;
  bool l1_is_empty_ = false;  ///< As far as this workgroup goes.
};

}  // namespace cdnasim::check
