// A running wave, and what it shares with its workgroup.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/exec/registers/wave_state.h"
#include "sim/exec/wave/late_landing.h"
#include "sim/exec/wave/local_memory.h"
#include "sim/isa/register_use.h"
#include "sim/isa/wave_source.h"

namespace cdnasim {

class MemoryPort;
class Patterns;
struct GwsRequest;
struct Lookahead;
struct NextRegisters;
struct Notes;
struct ReachedMemory;
struct Wave;

/// One instruction, bound so that running it sees no string. It may redirect Wave::next.
using Operation = std::function<void(Wave&, Effects&)>;

/// How much of a memory instruction is carried out. Its addresses are always computed.
enum class DataUse : std::uint8_t {
  Unmapped,  ///< In a snippet, whose addresses lead nowhere.
  Skipped,   ///< No data moves, and a store leaves poison.
  Moved,
  TimingRelevant,  ///< Moved, and what it loads can reach an address or a branch.
};
constexpr bool moves_data(DataUse use) { return use >= DataUse::Moved; }

struct Workgroup {
  const Program* program = nullptr;
  MemoryPort* port = nullptr;
  Notes* notes = nullptr;
  Patterns* patterns = nullptr;
  ReachedMemory* reached = nullptr;
  std::vector<GwsRequest>* gws_requests = nullptr;  ///< Of its XCD, since the last sync point.
  std::span<const int> timing_relevant_vectors;     ///< By their slots.
  std::span<const int> timing_relevant_scalars;
  std::uint64_t number = 0;
  int cu = 0;
  std::uint32_t lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;  ///< For each lane.
  LocalMemory lds;
};

/// What a snippet's wave keeps beside its registers.
struct SnippetState {
  RegisterSet known;
  std::uint32_t trips = 0;
  bool guessed_branch = false;
};

struct alignas(64) Wave final : WaveStream {
  const Operation* operations = nullptr;          ///< One for each instruction; empty where there is nothing to do.
  const InstructionIndex* stops = nullptr;        ///< Likewise; see BoundProgram.
  const Lookahead* lookahead = nullptr;           ///< Likewise.
  const NextRegisters* next_registers = nullptr;  ///< Likewise, or null.
  InstructionIndex next = 0;
  InstructionIndex current = 0;
  Cycle now = 0;
  Workgroup* workgroup = nullptr;
  std::unique_ptr<LateLanding> late;  ///< Only with LoadLanding::Latest.
  bool awaits_sync = false;           ///< The next sync point will deliver a vector result.
  bool deferred = false;              ///< See Effects.
  bool used_lanes = false;            ///< Since the last prefetch, in a run that shares patterns.
  WaveState state;                    ///< Its scalars start the third line of the host's cache.

  std::uint64_t scratch_address = 0;  ///< Where the caches see `scratch`.
  LocalMemory scratch;                ///< Lane after lane.
  SnippetState snippet;
  int index = 0;  ///< In its workgroup.
  enum class Gws : std::uint8_t { Idle, Waiting, Released } gws = Gws::Idle;

  InstructionIndex first() const override;
  InstructionIndex step(Cycle cycle, Effects& effects) override;
  std::uint64_t state_hash() const override;
  int active_lanes() const override { return std::popcount(state.exec()); }
  void prefetch() override;

  /// Throws a KernelFault that names the current instruction, its line and the workgroup.
  [[noreturn]] void fault(const std::string& cause) const;
};

}  // namespace cdnasim
