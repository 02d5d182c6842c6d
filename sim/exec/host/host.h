// The part that the HIP runtime plays while a kernel runs: it serves printf, assert and malloc.
//
// The layouts are those that ROCm's device libraries use (hostcall_impl.cl, services.cl and dm.cl of ockl), and for
// buffered printf those of LLVM's AMDGPUEmitPrintf.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/exec/memory/device_memory.h"
#include "sim/exec/wave/access.h"
#include "sim/isa/program.h"

namespace cdnasim {

inline constexpr std::uint64_t kHostcallAddress = slot_address(12);
inline constexpr std::uint64_t kPrintfAddress = slot_address(13);

/// Waves take a packet, hand it over and give it back, each with a compare-and-swap loop on a shared word. The host
/// answers those itself, so that each succeeds by its second try; left to compete, n waves would need n^2 tries.
class Host {
 public:
  /// Adds what the kernel's hidden arguments ask for to `memory`, but the heap to `lasting` if there is that.
  Host(const Program& program, DeviceMemory& memory, DeviceMemory* lasting, bool has_values);

  /// At a sync point: carries out `wave`'s access and returns true, if it is meant for the host. Throws StoresNeeded if
  /// the run does not compute values, and KernelFault for a failed assert.
  bool answer(Access& access, Wave& wave);

  /// The first wave that has begun to report a failed assert, or null.
  Wave* asserting_wave() const { return asserting_; }

  std::string output() const;
  std::vector<std::string> assumptions() const;

 private:
  std::uint64_t exchange_packet(std::uint64_t expected, std::uint64_t desired);
  std::uint32_t reserve_record(std::uint32_t expected, std::uint32_t desired);
  void serve_packet(std::uint64_t packet, Wave& wave);
  std::uint64_t continue_message(std::uint64_t slots, Wave& wave, int lane);
  std::uint64_t serve_memory(std::uint64_t slots, const Wave& wave) const;
  std::string buffered_output() const;

  const Program* program_;
  const DeviceMemory* memory_;
  bool has_values_;
  Wave* asserting_ = nullptr;
  bool called_ = false;
  bool output_dropped_ = false;

  std::uint64_t packets_made_ = 0;
  std::vector<std::uint64_t> free_packets_;
  std::uint64_t messages_begun_ = 0;
  std::map<std::uint64_t, std::string> messages_;  ///< Those that have not ended, by their number.
  std::string output_;
  std::vector<std::uint32_t> record_ends_;  ///< In the printf buffer.
};

}  // namespace cdnasim
