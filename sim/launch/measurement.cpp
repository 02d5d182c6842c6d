#include "sim/launch/measurement.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/error.h"
#include "sim/support/files.h"

namespace cdnasim {
namespace {

// Keeping the order of keys, or parsing with a callback, takes quadratic time, so reading does neither.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr int kMeasurementFormat = 1;
constexpr const char* kKind = "cdnasim-measurement";
constexpr std::size_t kMaxMeasurementBytes = 4 * kMiB;
constexpr std::array<std::string_view, 3> kPlatforms{"amd", "nvidia", "stand-in"};

/// The stored fields, listed once for reading and for writing.
template <class M, class Visit>
void for_each_field(M& measurement, const Visit& visit) {
  visit("/device/name", measurement.device.name);
  visit("/device/target", measurement.device.target);
  visit("/device/cus", measurement.device.cus);
  visit("/device/clock_mhz", measurement.device.clock_mhz);
  visit("/runtime_version", measurement.runtime_version);
  visit("/code/hash", measurement.code_hash);
  visit("/code/kernel", measurement.kernel);
  visit("/code/compiler", measurement.compiler);
  visit("/launch/grid", measurement.launch.grid);
  visit("/launch/block", measurement.launch.block);
  visit("/launch/dynamic_lds", measurement.launch.dynamic_lds);
  visit("/launch/defines", measurement.launch.defines);
  visit("/launch/args", measurement.launch.arguments);
  visit("/launch/argument_offsets", measurement.argument_offsets);
  visit("/launch/argument_bytes", measurement.argument_bytes);
  visit("/data/outputs", measurement.outputs);
  visit("/data/counters", measurement.counters);
  visit("/data/thread_trace", measurement.thread_trace);
  visit("/warmups", measurement.warmups);
  visit("/cold_caches", measurement.cold_caches);
  visit("/samples_us", measurement.samples_us);
}

/// The library would cast any number to an integer, whatever its fraction or size.
template <class Field>
bool fits(const Json& value) {
  if constexpr (std::is_integral_v<Field> && !std::is_same_v<Field, bool>) {
    return value.is_number_unsigned() && std::in_range<Field>(value.get<std::uint64_t>());
  } else if constexpr (std::ranges::range<Field> && !std::is_same_v<Field, std::string>) {
    return std::all_of(value.begin(), value.end(), fits<typename Field::value_type>);
  } else {
    return true;
  }
}

Json parse(const std::filesystem::path& file) {
  const std::string text = read_text(file, kMaxMeasurementBytes);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const auto line = std::ranges::count(std::string_view(text).substr(0, error.byte), '\n') + 1;
    throw InputError(file, line, error.byte > text.size() ? "the file is cut short" : "not valid JSON");
  } catch (const Json::exception&) {
    throw InputError(file, 0, "a number is out of range");
  }
}

}  // namespace

Measurement read_measurement(const std::filesystem::path& file) {
  const Json document = parse(file);
  if (!document.contains("kind") || document["kind"] != kKind) {
    throw InputError(file, 0, "not a measurement file of cdnasim-measure");
  }
  const auto read = [&]<class Field>(const char* path, Field& field) {
    try {
      const Json& value = document.at(Json::json_pointer(path));
      if (!fits<Field>(value)) throw InputError(file, 0, fmt::format("'{}' must be whole and in range", path + 1));
      value.get_to(field);
    } catch (const Json::exception&) {
      throw InputError(file, 0, fmt::format("'{}' is missing or of the wrong type", path + 1));
    }
  };
  std::int64_t format = 0;
  read("/format", format);
  if (format > kMeasurementFormat) {
    throw InputError(file, 0,
                     fmt::format("measurement format {} is newer than format {}, which this version reads", format,
                                 kMeasurementFormat));
  }

  Measurement measurement;
  for_each_field(measurement, read);
  if (document.contains("warnings")) read("/warnings", measurement.warnings);
  std::string platform;
  read("/platform", platform);
  const auto* known = std::ranges::find(kPlatforms, platform);
  if (known == kPlatforms.end()) throw InputError(file, 0, fmt::format("unknown platform '{}'", platform));
  measurement.platform = static_cast<Platform>(known - kPlatforms.begin());
  std::string folder;
  read("/data/folder", folder);
  if (folder.empty() || folder == "." || folder == ".." || folder.find('/') != std::string::npos) {
    throw InputError(file, 0, "'data/folder' must name a folder beside the file");
  }
  measurement.data_folder = file.parent_path() / folder;
  if (std::ranges::any_of(measurement.samples_us, [](double time) { return time < 0; })) {
    throw InputError(file, 0, "'samples_us' holds a negative time");
  }
  return measurement;
}

void write_measurement(const std::filesystem::path& file, const Measurement& measurement) {
  OrderedJson document{{"kind", kKind},
                       {"format", kMeasurementFormat},
                       {"platform", kPlatforms[static_cast<int>(measurement.platform)]}};
  for_each_field(measurement,
                 [&](const char* path, const auto& field) { document[OrderedJson::json_pointer(path)] = field; });
  document["data"]["folder"] = measurement.data_folder.filename().string();
  if (!measurement.warnings.empty()) document["warnings"] = measurement.warnings;
  write_file(file, document.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n');
}

}  // namespace cdnasim
