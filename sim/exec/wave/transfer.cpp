#include "sim/exec/wave/transfer.h"

#include <algorithm>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

struct Width {
  std::string_view name;
  std::uint8_t bytes;
  bool is_signed = false;
};

constexpr Width kWidths[] = {
    {"byte", 1},  {"ubyte", 1},   {"sbyte", 1, true}, {"short", 2},    {"ushort", 2},   {"sshort", 2, true},
    {"dword", 4}, {"dwordx2", 8}, {"dwordx3", 12},    {"dwordx4", 16}, {"dwordx8", 32}, {"dwordx16", 64},
    {"b8", 1},    {"u8", 1},      {"i8", 1, true},    {"b16", 2},      {"u16", 2},      {"i16", 2, true},
    {"b32", 4},   {"b64", 8},     {"b96", 12},        {"b128", 16},
};

}  // namespace

void Transfer::send(const Operand& data) {
  for (int i = 0; i < data.count; ++i) sources.at(source_count++) = data.index + i;
}

void Transfer::receive(const Operand& result, int count) {
  destination = result.kind == Operand::Kind::Scalar ? Destination::Scalars : Destination::Vectors;
  first_result = result.index;
  result_count = count;
}

std::optional<Transfer> plain_transfer(MemoryOp op, std::string_view width) {
  const Width* found = std::ranges::find(kWidths, width.substr(0, width.find("_d16")), &Width::name);
  if (found == std::end(kWidths)) return std::nullopt;
  return Transfer{.op = op,
                  .bytes = found->bytes,
                  .sign_extends = found->is_signed,
                  .half = contains(width, "_d16"),
                  .high = width.ends_with("_hi")};
}

std::optional<Transfer> atomic_transfer(const std::optional<Atomic>& atomic) {
  if (!atomic) return std::nullopt;
  return Transfer{.op = MemoryOp::Atomic, .bytes = static_cast<std::uint8_t>(atomic->bytes), .atomic = *atomic};
}

std::optional<Transfer> memory_transfer(std::string_view name) {
  if (take_prefix(name, "load_lds_") || take_prefix(name, "load_")) return plain_transfer(MemoryOp::Load, name);
  if (take_prefix(name, "store_")) return plain_transfer(MemoryOp::Store, name);
  if (take_prefix(name, "atomic_")) return atomic_transfer(memory_atomic(name));
  return std::nullopt;
}

}  // namespace cdnasim
