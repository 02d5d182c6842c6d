#include "sim/isa/memory_shapes.h"

#include <algorithm>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

struct Width {
  std::string_view word;
  int bytes;
};

constexpr Width kMemoryWidths[] = {
    {"byte", 1},    {"ubyte", 1},    {"sbyte", 1},    {"short", 2},    {"ushort", 2},    {"sshort", 2},
    {"dwordx2", 8}, {"dwordx3", 12}, {"dwordx4", 16}, {"dwordx8", 32}, {"dwordx16", 64}, {"x2", 8},
    {"f64", 8},     {"xy", 8},       {"xyz", 12},     {"xyzw", 16},
};

constexpr Width kLdsWidths[] = {
    {"b8", 1},  {"u8", 1},  {"i8", 1},  {"b16", 2}, {"u16", 2}, {"i16", 2},  {"b32", 4},   {"u32", 4}, {"i32", 4},
    {"f32", 4}, {"b64", 8}, {"u64", 8}, {"i64", 8}, {"f64", 8}, {"b96", 12}, {"b128", 16}, {"f16", 4}, {"bf16", 4},
};

constexpr std::string_view kLdsAtomics[] = {"add",   "sub",  "rsub",   "inc",     "dec",         "min",
                                            "max",   "and",  "or",     "xor",     "pk",          "mskor",
                                            "cmpst", "wrap", "wrxchg", "wrxchg2", "wrxchg2st64", "condxchg32"};

/// The bytes of the first word that names a width, or 0.
int width_in(const std::vector<std::string_view>& words, std::span<const Width> widths) {
  for (const std::string_view word : words) {
    if (const auto found = std::ranges::find(widths, word, &Width::word); found != widths.end()) return found->bytes;
  }
  return 0;
}

LdsOpcode plain_access(bool write, int bytes, int addresses) {
  const int dwords = divide_up(bytes, 4);
  const auto first = static_cast<int>(write ? LdsClass::WriteB32 : LdsClass::ReadB32);
  LdsOpcode opcode{.kind = static_cast<LdsClass>(first + dwords - 1),
                   .bytes = static_cast<std::uint8_t>(bytes),
                   .addresses = static_cast<std::uint8_t>(addresses)};
  (write ? opcode.dwords_sent : opcode.dwords_returned) = dwords * addresses;
  return opcode;
}

LdsOpcode atomic_access(int bytes, int addresses, bool returns) {
  LdsOpcode opcode = plain_access(true, bytes, addresses);
  opcode.atomic = true;
  opcode.dwords_returned = returns ? opcode.dwords_sent : 0;
  return opcode;
}

}  // namespace

MemoryShape memory_shape(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  const int bytes = width_in(split(name, '_'), kMemoryWidths);
  MemoryShape shape{.bytes = static_cast<std::uint8_t>(bytes != 0 ? bytes : 4),
                    .to_lds = instruction.has("lds") || contains(name, "_load_lds_"),
                    .flat = name.starts_with("flat_"),
                    .scratch = name.starts_with("scratch_"),
                    .policy = {.sc0 = instruction.has("sc0") || instruction.has("glc"),
                               .sc1 = instruction.has("sc1"),
                               .nt = instruction.has("nt")}};
  if (contains(name, "_store_")) shape.op = MemoryOp::Store;
  if (contains(name, "_atomic_")) shape.op = MemoryOp::Atomic;
  if (name.starts_with("s_") && shape.op == MemoryOp::Load && !contains(name, "_load_")) shape.bytes = 0;
  return shape;
}

LdsOpcode lds_opcode_of_flat(const MemoryShape& shape) {
  if (shape.op == MemoryOp::Atomic) return atomic_access(shape.bytes, 1, shape.policy.sc0);
  return plain_access(shape.op == MemoryOp::Store, shape.bytes, 1);
}

std::optional<LdsOpcode> lds_opcode(std::string_view mnemonic) {
  const auto words = split(mnemonic, '_');
  if (words.size() < 2 || words[0] != "ds") return std::nullopt;
  const std::string_view verb = words[1];
  if (mnemonic == "ds_swizzle_b32" || mnemonic == "ds_append" || mnemonic == "ds_consume") {
    return LdsOpcode{.addresses = 0, .dwords_returned = 1};
  }
  if (mnemonic == "ds_permute_b32" || mnemonic == "ds_bpermute_b32") {
    return LdsOpcode{.kind = LdsClass::WriteB32, .dwords_sent = 1, .dwords_returned = 1};
  }
  const int bytes = width_in(words, kLdsWidths);
  const bool two = verb.ends_with("2st64") || (verb.ends_with('2') && verb != "condxchg32");
  if (bytes == 0 || (two && bytes != 4 && bytes != 8)) return std::nullopt;
  const int addresses = two ? 2 : 1;

  if (verb == "write" || verb == "write2" || verb == "write2st64") return plain_access(true, bytes, addresses);
  if (verb == "read" || verb == "read2" || verb == "read2st64") {
    LdsOpcode opcode = plain_access(false, bytes, addresses);
    const bool transposed = contains(mnemonic, "_tr_");
    if (bytes == 8 && transposed) opcode.kind = LdsClass::ReadTransposedB64;
    if (bytes == 8 && two) opcode.kind = LdsClass::Read2B64;
    return opcode;
  }
  if (std::ranges::find(kLdsAtomics, verb) == std::end(kLdsAtomics) || (bytes != 4 && bytes != 8)) return std::nullopt;
  return atomic_access(bytes, addresses, contains(mnemonic, "_rtn_"));
}

}  // namespace cdnasim
