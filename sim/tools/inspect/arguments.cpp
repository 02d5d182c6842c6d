#include "sim/tools/inspect/arguments.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "sim/isa/register_use.h"
#include "sim/launch/toml_text.h"
#include "sim/support/text.h"
#include "sim/tools/inspect/input_use.h"

namespace cdnasim {
namespace {

using Uses = std::map<int, InputUse>;

constexpr std::uint64_t kPlaceholderElements = 1 << 24;

struct Wording {
  InputUse::Role role;
  std::string_view text;
};

constexpr Wording kPointerRoles[] = {
    {InputUse::Read, "read"},
    {InputUse::Written, "written"},
    {InputUse::Atomic, "updated atomically"},
    {InputUse::HoldsAddresses, "its data determines addresses or branches, so give real data"},
};

constexpr Wording kValueRoles[] = {
    {InputUse::Loop, "bounds a loop"},
    {InputUse::Condition, "decides a branch or which lanes run"},
    {InputUse::Address, "reaches memory addresses"},
    {InputUse::LdsAddress, "reaches LDS addresses"},
    {InputUse::BufferSize, "sets a buffer's range"},
    {InputUse::Float, "used as a float"},
};

/// As the demangler and Triton write them, with one name of each group matched whole.
constexpr std::pair<ElementType, std::string_view> kTypeNames[] = {
    {ElementType::U8, "|unsigned char|bool|i1|"},
    {ElementType::I8, "|char|signed char|i8|"},
    {ElementType::U16, "|unsigned short|"},
    {ElementType::I16, "|short|i16|"},
    {ElementType::U32, "|unsigned int|"},
    {ElementType::I32, "|int|i32|"},
    {ElementType::U64, "|unsigned long|unsigned long long|"},
    {ElementType::I64, "|long|long long|i64|"},
    {ElementType::F16, "|_Float16|__half|half|__half2|f16|"},
    {ElementType::Bf16, "|__bf16|std::bfloat16_t|hip_bfloat16|__hip_bfloat16|bf16|"},
    {ElementType::F32, "|float|f32|"},
    {ElementType::F64, "|double|f64|"},
    {ElementType::F8E4M3, "|__hip_fp8_e4m3|f8E4M3FN|"},
    {ElementType::F8E5M2, "|__hip_fp8_e5m2|f8E5M2|"},
    {ElementType::F8E4M3Fnuz, "|__hip_fp8_e4m3_fnuz|f8E4M3FNUZ|"},
    {ElementType::F8E5M2Fnuz, "|__hip_fp8_e5m2_fnuz|f8E5M2FNUZ|"},
};

/// Of "float", "float const*", "float vector[4]*" or "HIP_vector_type<float, 4u>*".
std::optional<ElementType> element_type_in(std::string_view type) {
  if (type.starts_with("HIP_vector_type<")) type.remove_prefix(type.find('<') + 1);
  for (const std::string_view end : {",", "*", " const", " volatile", " vector["})
    type = type.substr(0, type.find(end));
  const auto* row = std::ranges::find_if(
      kTypeNames, [&](const auto& entry) { return contains(entry.second, fmt::format("|{}|", type)); });
  return row != std::end(kTypeNames) ? std::optional(row->first) : std::nullopt;
}

std::string worded(const InputUse& use, std::span<const Wording> roles) {
  std::string text;
  for (const Wording& wording : roles) {
    if (use.has(wording.role)) text += fmt::format("{}{}", text.empty() ? "" : ", ", wording.text);
  }
  return text;
}

InputUse use_at(const Uses& uses, std::uint32_t offset) {
  const auto found = uses.find(static_cast<int>(offset / 4));
  return found != uses.end() ? found->second : InputUse{};
}

ElementType guessed_scalar(std::uint32_t size, const InputUse& use) {
  const bool real = use.has(InputUse::Float);
  if (size == 8) return real ? ElementType::F64 : ElementType::I64;
  if (size == 4) return real ? ElementType::F32 : ElementType::I32;
  return size == 2 ? ElementType::I16 : ElementType::U8;
}

ArgumentGuide guide_for(const KernelArgument& argument, const SourceParameter& parameter, const InputUse& use) {
  ArgumentGuide guide{.offset = argument.offset,
                      .name = parameter.name.empty() ? argument.name : parameter.name,
                      .pointer = argument.kind == "global_buffer" || (argument.size == 8 && use.is_pointer()),
                      .used = use.has(InputUse::Used),
                      .random_data = use.has(InputUse::Read) && !use.has(InputUse::HoldsAddresses)};
  const std::optional<ElementType> declared = element_type_in(parameter.type);
  const bool fits = declared && (guide.pointer || std::cmp_equal(size_of(*declared), argument.size));
  guide.declared = fits;
  guide.type = fits ? *declared : (guide.pointer ? ElementType::U8 : guessed_scalar(argument.size, use));
  guide.use = guide.pointer ? worded(use, kPointerRoles) : worded(use, kValueRoles);
  if (guide.use.empty()) guide.use = guide.used ? "used" : "no use found";
  return guide;
}

void add_fields(const KernelArgument& whole, const Uses& uses, std::vector<ArgumentGuide>& guides) {
  const std::uint32_t end = whole.offset + whole.size;
  std::uint32_t next = whole.offset;
  for (const auto& [dword, use] : uses) {
    const std::uint32_t offset = 4 * dword;
    if (offset < next || offset + 4 > end || !use.has(InputUse::Used)) continue;
    const std::uint32_t size = use.is_pointer() && offset + 8 <= end ? 8 : 4;
    const std::string name = whole.name.empty() || offset == whole.offset
                                 ? whole.name
                                 : fmt::format("{}+{}", whole.name, offset - whole.offset);
    guides.push_back(guide_for({.name = name, .offset = offset, .size = size}, {}, use));
    next = offset + size;
  }
}

/// `amount` is a buffer's count or a scalar's value.
std::string entry_of(const ArgumentGuide& guide, const std::string& amount) {
  if (!guide.pointer) return fmt::format("{} = {}, offset = {:#04x}", name_of(guide.type), amount, guide.offset);
  return fmt::format("buffer = \"{}\", count = {}, {}offset = {:#04x}", name_of(guide.type), amount,
                     guide.random_data ? "fill = \"random\", " : "", guide.offset);
}

}  // namespace

bool ArgumentGuide::padding() const { return !used && lower_case(name).starts_with("pad"); }

std::string ArgumentGuide::type_name() const { return fmt::format("{}{}", name_of(type), pointer ? "*" : ""); }

std::string ArgumentGuide::placeholder() const {
  return entry_of(*this, std::to_string(pointer ? kPlaceholderElements : 0));
}

std::string ArgumentGuide::unfilled() const {
  return pointer || used ? entry_of(*this, toml_string(kPlaceholderMark + name)) : placeholder();
}

std::vector<ArgumentGuide> describe_arguments(const Program& program, const LaunchHints& hints) {
  if (!program.descriptor.present) return {};
  const Uses uses = trace_inputs(program);
  std::vector<ArgumentGuide> guides;
  if (!program.has_metadata) add_fields({.size = 4 * static_cast<std::uint32_t>(RegisterSet().size())}, uses, guides);

  // Triton appends scratch pointers to the parameters that it names.
  const bool triton = hints.block_threads > 0 && !hints.parameters.empty();
  for (std::size_t position = 0; const KernelArgument& argument : program.arguments) {
    if (argument.kind.starts_with("hidden_")) continue;
    const bool declared = position < hints.parameters.size();
    if (triton && !declared && !use_at(uses, argument.offset).has(InputUse::Used)) continue;
    const SourceParameter parameter =
        declared ? hints.parameters[position] : SourceParameter{.name = triton ? "Triton's scratch" : ""};
    ++position;
    const bool scalar = std::has_single_bit(argument.size) && argument.size <= 8;
    // Two 32-bit fields can pass for one 64-bit value.
    const bool pair = argument.size == 8 && argument.kind == "by_value" && !element_type_in(parameter.type) &&
                      use_at(uses, argument.offset + 4).has(InputUse::Used);
    if (scalar && !pair) {
      guides.push_back(guide_for(argument, parameter, use_at(uses, argument.offset)));
    } else {
      add_fields(argument, uses, guides);
    }
  }
  return guides;
}

std::vector<RegisterGuide> describe_registers(const Program& snippet) {
  std::vector<RegisterGuide> guides;
  for (auto [bit, use] : trace_inputs(snippet)) {
    use.roles &= ~InputUse::Float;
    const std::string text = worded(use, kValueRoles);
    if (!text.empty())
      guides.push_back({.name = register_names(RegisterSet().set(bit)), .vector = bit >= kFirstVectorBit, .use = text});
  }
  return guides;
}

}  // namespace cdnasim
