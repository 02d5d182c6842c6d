// What the engine pulls instructions from: the executor, a recorded trace or an address stream.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/core/occupancy.h"
#include "model/lds/lds_access.h"
#include "model/lds/shifted_lds_access.h"
#include "model/memory/footprint.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

struct Program;

/// What timing needs to know about an instruction that has just been issued. The engine resets the flags and
/// `latency` before each step but those of the ALUs and waits; the source fills the part that the instruction's unit
/// reads.
struct Effects {
  bool branch_taken = false;
  bool addresses_unknown = false;    ///< The engine assumes a dense access, and the result says so.
  Home assumed_home = Home::ByTags;  ///< Where it finds its data, if the source has a guess. Never reset.
  bool flat_reached_lds = false;     ///< A flat instruction that fills `lds` instead of `footprint`.
  bool deferred = false;             ///< Its result reaches the wave only at the next sync point.
  bool unawaited = false;            ///< A load that no wait has to wait for, though it takes its time.
  Cycle latency = -1;                ///< If not negative, replaces the levels beyond L1: from issue to completion.
  Cycle answered = 0;            ///< With `latency`: how long after its issue its misses give up their room in the L1.
  Cycle address_delay = 0;       ///< With `latency`: how much longer than its lines explain it holds the address unit.
  ShiftedLdsAccess shifted_lds;  ///< Stands in for `lds` if it has a pattern. The engine clears it after use.
  Footprint footprint;           ///< Vector and scalar memory.
  LdsAccess lds;
};

class WaveStream {
 public:
  static constexpr std::size_t kHotBytes = 128;  ///< What prefetch and step read first should lie within these.

  virtual ~WaveStream() = default;
  virtual InstructionIndex first() const = 0;

  /// Carries out the wave's next instruction and returns the one after it, or kNoInstruction at the wave's end.
  /// Throws KernelFault.
  virtual InstructionIndex step(Cycle now, Effects& effects) = 0;

  /// A hash of everything in the wave that can reach an address or a branch, or 0 if unknown. A loop that leaves it
  /// unchanged is spinning.
  virtual std::uint64_t state_hash() const { return 0; }

  /// Those that EXEC has now.
  virtual int active_lanes() const { return kLanes; }

  /// A hint that the wave will soon be stepped, for the host's caches.
  virtual void prefetch() {}
};

/// Lives until all its waves have ended and their memory operations have completed.
class WorkgroupStream {
 public:
  virtual ~WorkgroupStream() = default;
  virtual WaveStream& wave(int index) = 0;
};

struct Placement {
  int xcd = 0;
  int shader_engine = 0;
  int cu = 0;  ///< Within the XCD.
  struct Wave {
    int simd = 0;
    int slot = 0;
    Cycle not_before = 0;
  };
  std::vector<Wave> waves;
};

struct AddressRange {
  std::uint64_t first = 0, bytes = 0;

  bool contains(std::uint64_t address) const { return address - first < bytes; }
};

/// Memory whose traffic is counted apart.
struct BufferRange : AddressRange {
  std::string name;
  int argument = -1;  ///< The first that points into it, from 0.
  bool sized = true;  ///< False for scratch memory, whose range is far more than is used.
};

struct Dispatch {
  std::uint64_t workgroups = 0;  ///< Numbered x first, then y, then z.
  WorkgroupResources resources;
  AddressRange arguments;            ///< The host has just written them, so they are in the Infinity Cache.
  AddressRange host_memory;          ///< No cache holds it.
  std::vector<BufferRange> buffers;  ///< By address.

  /// Empty, or one for each workgroup: it then starts in these slots, after earlier workgroups have left them.
  std::vector<Placement> pinned;

  /// Empty, or one for each instruction. Waves are not stepped through these, which do nothing and lead to the next.
  std::vector<bool> passed_over;

  /// Empty, or one for each instruction. These take data from device memory, and so must be stepped in their own
  /// window.
  std::vector<bool> reads_memory;

  /// Empty, or one for each instruction. What a wave does after one of these may depend on when it runs: it reads
  /// what other workgroups write, or a clock, or it sleeps between two polls.
  std::vector<bool> depends_on_timing;
};

/// XCDs run on their own threads between sync points, so calls for different XCDs may overlap.
///
/// A store, an atomic, and a load that follows one on the same line, CU and path (vector or scalar), all complete after
/// the next sync point. A source can therefore keep memory read-only in between, and carry those out in synchronize().
class WaveSource {
 public:
  virtual ~WaveSource() = default;
  virtual const Program& program() const = 0;
  virtual Dispatch dispatch() const = 0;
  virtual std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) = 0;

  /// Called while no XCD runs.
  virtual void synchronize() {}
};

}  // namespace cdnasim
