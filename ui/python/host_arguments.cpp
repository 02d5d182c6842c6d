#include "ui/python/host_arguments.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/exec/start/launch_memory.h"
#include "sim/launch/element_type.h"
#include "sim/launch/npy.h"
#include "sim/load/catalog.h"
#include "sim/tools/inspect/arguments.h"

namespace cdnasim::python {
namespace {

/// One of the kernel's parameters, and what Python gave for it.
class Parameter {
 public:
  Parameter(const Program& program, std::size_t index, ArgumentGuide guide)
      : program_(program), index_(index), guide_(std::move(guide)) {}

  LaunchArgument operator()(const std::string& text) const { return parse_argument(text, static_cast<int>(index_)); }

  LaunchArgument operator()(const HostArray& array) const {
    // Bytes may hold anything, and NumPy stands in for the floats that it lacks with unsigned integers.
    if (guide_.declared && array.type && *array.type != ElementType::U8 && *array.type != guide_.type) {
      const ElementTraits &given = traits_of(*array.type), &wanted = traits_of(guide_.type);
      const bool is_raw = !wanted.is_float() && wanted.size == 1;
      const bool stands_in = wanted.is_float() ? given.kind == ElementTraits::Kind::Unsigned : !given.is_float();
      if (!is_raw && (given.size != wanted.size || !stands_in)) refuse(fmt::format("an array of {}", given.name));
    }
    return {.type = ElementType::U64, .pointer = {"array"}};
  }

  LaunchArgument operator()(const HostScalar& scalar) const {
    if (guide_.declared && traits_of(scalar.type).is_float() != is_float()) refuse(std::string(name_of(scalar.type)));
    return {.type = scalar.type, .bits = scalar.bits};
  }

  LaunchArgument operator()(double value) const {
    if (guide_.pointer || (guide_.declared && !is_float())) refuse("a float");
    const ElementType guessed = size_of(guide_.type) == 8 ? ElementType::F64 : ElementType::F32;
    const ElementType type = is_float() ? guide_.type : guessed;
    return {.type = type, .bits = encode_element(type, value)};
  }

  LaunchArgument operator()(std::int64_t value) const {
    if (is_float()) return (*this)(static_cast<double>(value));
    const ElementType type = guide_.pointer ? ElementType::U64 : guide_.type;
    const int bits = 8 * size_of(type);
    if (bits < 64 && (value >= std::int64_t{1} << bits || value < -(std::int64_t{1} << (bits - 1))))
      refuse(std::to_string(value));
    return {.type = type, .bits = value & traits_of(type).mask()};
  }

 private:
  bool is_float() const { return !guide_.pointer && traits_of(guide_.type).is_float(); }

  [[noreturn]] void refuse(const std::string& given) const {
    throw InputError(program_.file, 0,
                     fmt::format("argument {} of {} is {}, but the kernel takes {}", index_ + 1, program_.name, given,
                                 guide_.type_name()));
  }

  const Program& program_;
  std::size_t index_;
  ArgumentGuide guide_;
};

}  // namespace

std::vector<LaunchArgument> laid_out(const Job& job, const HostArguments& arguments, bool checks_types) {
  const Program& program = *job.program;
  const std::vector<DeclaredArgument> declared = declared_arguments(program);
  std::vector<ArgumentGuide> guides;
  if (checks_types) guides = describe_arguments(program, launch_hints(program));

  Launch launch = job.launch;
  launch.key_lines.erase("args");
  launch.arguments.clear();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto guide = index < declared.size()
                           ? std::ranges::find(guides, declared[index].offset, &ArgumentGuide::offset)
                           : guides.end();
    const Parameter parameter(program, index, guide != guides.end() ? *guide : ArgumentGuide{.type = ElementType::I32});
    launch.arguments.push_back(std::visit(parameter, arguments[index]));
  }
  const std::vector<std::uint32_t> offsets =
      lay_out_arguments(launch, declared, program.has_metadata, program.descriptor.kernarg_bytes);
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    launch.arguments[index].offset = offsets[index];
    if (std::holds_alternative<HostArray>(arguments[index])) launch.arguments[index].pointer = {};
  }
  return launch.arguments;
}

std::vector<HostRange> ranges_of(const HostArguments& arguments) {
  std::vector<HostRange> sorted, merged;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (const auto* array = std::get_if<HostArray>(&arguments[index]))
      sorted.push_back({array->storage, array->storage + array->bytes, array->writable, {index}});
  }
  std::ranges::sort(sorted, {}, &HostRange::start);
  for (HostRange& range : sorted) {
    if (merged.empty() || (range.start >= merged.back().end && range.start != merged.back().start)) {
      merged.push_back(std::move(range));
      continue;
    }
    HostRange& last = merged.back();
    last.end = std::max(last.end, range.end);
    last.writable = last.writable || range.writable;
    last.arguments.insert(std::ranges::upper_bound(last.arguments, range.arguments[0]), range.arguments[0]);
  }
  std::ranges::sort(merged, {}, &HostRange::arguments);
  return merged;
}

Job with_saved_arrays(Job job, const HostArguments& arguments, const std::filesystem::path& folder) {
  job.launch.arguments = laid_out(job, arguments, true);
  for (const HostRange& range : ranges_of(arguments)) {
    const std::string name = fmt::format("array{}", range.arguments[0] + 1);
    const BufferSpec buffer{.count = range.end - range.start,
                            .fill = BufferSpec::Fill::File,
                            .file = folder / (name + ".npy"),
                            .name = name};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python gives addresses as integers
    write_npy(buffer.file, buffer.type, {reinterpret_cast<const char*>(range.start), buffer.count});
    job.launch.buffers.push_back(buffer);
    for (const std::size_t index : range.arguments) {
      const auto plus = static_cast<std::int64_t>(std::get<HostArray>(arguments[index]).first - range.start);
      job.launch.arguments[index].pointer = {name, plus};
    }
  }
  return job;
}

}  // namespace cdnasim::python
