// What a memory or LDS instruction moves, whatever its way of forming addresses.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/memory/footprint.h"
#include "sim/exec/wave/atomics.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

struct Access;

struct Transfer {
  enum class Destination : std::uint8_t { None, Vectors, Scalars, Lds };

  MemoryOp op = MemoryOp::Load;
  std::uint8_t bytes = 4;  ///< For each lane.
  bool scalar = false;

  Destination destination = Destination::None;
  std::uint8_t result_count = 0;
  std::uint16_t first_result = 0;
  std::uint8_t source_count = 0;
  std::array<std::uint16_t, 4> sources{};  ///< The vector registers that it sends.

  bool sign_extends = false;
  bool half = false;  ///< Uses 16 bits of a register. A load zeroes the others, as it does wherever SRAM has ECC.
  bool high = false;  ///< The upper 16.
  std::uint8_t channels = 0;   ///< Of an instruction that converts formats.
  bool packed_halves = false;  ///< Its registers hold two channels each.
  Atomic atomic;
  void (*rearrange)(Access&) = nullptr;  ///< Turns the loaded bytes into register values, where they differ.

  void send(const Operand& data);
  void receive(const Operand& result, int count);
  void receive(const Operand& result) { receive(result, result.count); }
};

/// A load or store of a width such as "dwordx2", "sbyte_d16_hi" or "b128"; nothing if there is no such width.
std::optional<Transfer> plain_transfer(MemoryOp op, std::string_view width);

std::optional<Transfer> atomic_transfer(const std::optional<Atomic>& atomic);

/// For what follows the family in a memory mnemonic: "load_dword", "store_short" or "atomic_add".
std::optional<Transfer> memory_transfer(std::string_view name);

/// Removes `prefix` from `text` if it is there.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace cdnasim
