// Runs a kernel's machine code lane by lane, as the engine asks for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/exec/registers/wave_state.h"
#include "sim/exec/wave/stores_needed.h"
#include "sim/exec/wave/unset_reads.h"
#include "sim/isa/program.h"
#include "sim/isa/register_use.h"
#include "sim/isa/wave_source.h"
#include "sim/launch/launch.h"

namespace cdnasim {

class DeviceMemory;
struct ReachedMemory;

/// When a load's data reaches its registers or LDS. A correct kernel gives the same values either way.
enum class LoadLanding : std::uint8_t { Earliest, Latest };

struct ExecutorOptions {
  bool values = false;  ///< Compute everything, not only what can reach an address, a branch or EXEC.
  std::vector<InstructionIndex> needed_stores;  ///< Stores to carry out even so; see StoresNeeded.
  LoadLanding landing = LoadLanding::Earliest;
  /// Allows shortcuts that only the engine understands: addresses as patterns, and instructions that are passed over.
  /// state() then has no vector registers.
  bool engine_only = false;
  bool soils_lds = false;  ///< LDS starts as NaNs, and not as zeros.
  int xcds = 1;
  int lds_granule = 512;
  int lds_size = 65536;
  double clock_mhz = 2100;          ///< Turns cycles into the 100 MHz ticks of s_memrealtime.
  double start_us = 0;              ///< How long the device has run before this launch.
  DeviceMemory* lasting = nullptr;  ///< Allocations that the kernel sees beside the launch's own buffers.

  // For the checker, which runs on one thread.
  ReachedMemory* reached = nullptr;      ///< Receives the lanes' addresses.
  std::vector<std::uint64_t> scrambled;  ///< Buffers, by address, that hold random numbers in place of their data.
};

class Executor : public WaveSource {
 public:
  virtual std::vector<std::string> assumptions() const = 0;
  virtual std::vector<ExecutionWarning> warnings() const = 0;

  /// What the kernel has printed so far.
  virtual std::string device_output() const = 0;

  /// The registers of one of this executor's waves. Without `values`, only the scalar registers that timing needs mean
  /// anything.
  virtual const WaveState& state(const WaveStream& wave) const = 0;

  /// False if the wave is a snippet's, and what any of `registers` holds is unknown.
  virtual bool knows(const WaveStream& wave, const RegisterSet& registers) const = 0;

  /// Whether what an instruction loads or computes can reach an address or a branch. Without `values`, no other is
  /// carried out.
  virtual bool steers(InstructionIndex instruction) const = 0;

  virtual const DeviceMemory& memory() const = 0;

  /// The bytes of the buffer that is the launch's argument number `argument`. Complete only with `values`.
  virtual std::string buffer_bytes(int argument) const = 0;

  /// Once the launch has run with `values`: writes what it stored to the lasting memory.
  virtual void commit() = 0;
};

/// `program` must outlive the executor, and the executor its workgroups.
/// Throws InputError if the launch does not suit the kernel.
std::unique_ptr<Executor> make_executor(const Program& program, const Launch& launch, const ExecutorOptions& options);

/// The distinct mnemonics in `program` that have no semantics.
std::vector<std::string> unsupported_mnemonics(const Program& program);

}  // namespace cdnasim
