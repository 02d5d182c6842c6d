#include "sim/formats/thread_trace/trace_files.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::thread_trace {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

constexpr std::size_t kMaxFileBytes = 512 * kMiB;
constexpr std::size_t kMaxDepth = 128;
constexpr std::int64_t kMaxLine = 4'000'000;
constexpr std::int64_t kMaxTime = std::int64_t{1} << 52;
constexpr std::int64_t kMaxDuration = (std::int64_t{1} << 31) - 1;
constexpr int kNewestVersion = 3;

void check_version(element root) {
  std::string_view version;
  if (root["version"].get(version) != simdjson::SUCCESS) return;
  if (parse_integer(split(version, '.').front()).value_or(0) > kNewestVersion) {
    throw InputError(fmt::format("format version {} is newer than {}.x, which cdnasim reads", version, kNewestVersion));
  }
}

/// Parses `file` and hands its root to `read`, adding the file's name to whatever goes wrong.
template <class Read>
auto read_json(const std::filesystem::path& file, std::string_view expected, const Read& read) {
  const std::string text = read_text(file, kMaxFileBytes);
  if (trim(text).empty()) throw InputError(file, 0, "the file is empty");
  simdjson::dom::parser parser;
  element root;
  auto error = parser.allocate(text.size(), kMaxDepth);
  if (error == simdjson::SUCCESS) error = parser.parse(text).get(root);
  if (error != simdjson::SUCCESS) {
    if (!trim(text).ends_with('}')) {
      throw InputError(file, 0, fmt::format("the file is truncated or is not JSON: it stops at byte {}", text.size()));
    }
    throw InputError(file, 0, fmt::format("not valid JSON: {}", simdjson::error_message(error)));
  }
  try {
    check_version(root);
    return read(root);
  } catch (const simdjson::simdjson_error& mismatch) {
    throw InputError(file, 0, fmt::format("expected {}: {}", expected, mismatch.what()));
  } catch (const InputError& cause) {
    throw InputError(file, 0, cause.what());
  }
}

std::int64_t integer(element value, std::string_view name, std::int64_t min, std::int64_t max) {
  const std::int64_t number = value.get_int64();
  if (number < min || number > max) throw InputError(fmt::format("{} {} is outside {} to {}", name, number, min, max));
  return number;
}

CodeRow code_row(array row) {
  return {.text = std::string(trim(row.at(0).get_string().value())),
          .line = static_cast<int>(integer(row.at(2), "line", 0, kMaxLine)),
          .source = std::string(row.at(3).is_string() ? row.at(3).get_string().value() : ""),
          .code_object = row.at(4).get_uint64(),
          .address = row.at(5).get_uint64()};
}

Record record(array row) {
  return {.attempt = integer(row.at(0), "time", 0, kMaxTime),
          .stall = static_cast<std::uint32_t>(integer(row.at(2), "stall", 0, kMaxDuration)),
          .duration = static_cast<std::uint32_t>(integer(row.at(3), "duration", 0, kMaxDuration)),
          .line = static_cast<int>(integer(row.at(4), "line", -1, kMaxLine)),
          .category = static_cast<Category>(integer(row.at(1), "category", 0, 255))};
}

/// Calls `visit` with the keys joined by slashes and the value, for everything below `node` that is no object.
template <class Visit>
void visit_leaves(element node, const std::string& path, const Visit& visit) {
  if (!node.is_object()) {
    visit(path, node);
    return;
  }
  for (const auto [key, child] : object(node)) {
    visit_leaves(child, (path.empty() || path.ends_with('/') ? path : path + '/') + std::string(key), visit);
  }
}

void add_if_start(int shader_engine, element event, std::vector<WaveStart>& starts) {
  if (event.is_array()) {
    const auto field = [&](int position) { return static_cast<int>(event.at(position).get_int64()); };
    if (field(4) == 0) return;
    starts.push_back(
        {shader_engine, integer(event.at(0), "time", 0, kMaxTime), field(1), field(2), field(3), field(5)});
    return;
  }
  // From the lowest bit: kernel 12, SIMD 2, slot 4, start 1, CU 4, and then the time in units of 8 cycles.
  const std::uint64_t packed = event.get_uint64();
  const auto bits = [&](int lowest, int count) { return static_cast<int>(packed >> lowest & ((1 << count) - 1)); };
  if (bits(18, 1) == 0) return;
  starts.push_back(
      {shader_engine, static_cast<Cycle>(packed >> 23) * 8, bits(19, 4), bits(12, 2), bits(14, 4), bits(0, 12)});
}

}  // namespace

std::vector<CodeRow> read_code(const std::filesystem::path& file) {
  return read_json(file, "`code` with rows [text, _, line, source, code object, address, ...]", [](element root) {
    if (root["top_n"].error() == simdjson::SUCCESS && root["version"].error() != simdjson::SUCCESS)
      throw InputError("this is a thread trace of rocprofv2, which is not read; record it with `rocprofv3 --att`");
    if (root["code"].value().is_null()) {
      throw InputError(
          "`code` is null: the trace holds no instructions, as when no wave ran on the traced CU. "
          "Record again with a larger grid or another --att-target-cu");
    }
    std::vector<CodeRow> rows;
    for (const element row : array(root["code"])) rows.push_back(code_row(row));
    return rows;
  });
}

WaveFile read_wave(const std::filesystem::path& file) {
  return read_json(
      file, "`wave` with cu, simd, slot, begin and rows [time, category, stall, duration, line]", [](element root) {
        const element wave = root["wave"];
        WaveFile result{.cu = static_cast<int>(integer(wave["cu"], "cu", 0, 255)),
                        .simd = static_cast<int>(integer(wave["simd"], "simd", 0, kSimdsPerCu - 1)),
                        .slot = static_cast<int>(integer(wave["slot"], "slot", 0, 15)),
                        .begin = integer(wave["begin"], "begin", 0, kMaxTime)};
        if (root["num_insts"].is_int64() && root["num_stitched"].is_int64()) {
          result.stitched = root["num_stitched"].get_int64().value() >= root["num_insts"].get_int64().value();
        }
        if (wave["instructions"].is_null()) return result;
        for (const element row : array(wave["instructions"])) result.records.push_back(record(row));
        return result;
      });
}

std::vector<std::string> read_filenames(const std::filesystem::path& file) {
  return read_json(file, "`wave_filenames` with rows [file, begin, end]", [](element root) {
    std::vector<std::string> names;
    visit_leaves(root["wave_filenames"], "", [&](const std::string&, element entry) {
      if (!entry.is_null()) names.emplace_back(entry.at(0).get_string().value());
    });
    return names;
  });
}

StartsEverywhere read_occupancy(const std::filesystem::path& file) {
  return read_json(file, "a list of events for each shader engine", [](element root) {
    StartsEverywhere found;
    for (const auto [key, events] : object(root)) {
      const auto shader_engine = parse_integer(key);
      if (!shader_engine) continue;
      ++found.shader_engines;
      if (events.is_null()) continue;
      for (const element event : array(events)) add_if_start(static_cast<int>(*shader_engine), event, found.starts);
    }
    return found;
  });
}

double read_clock_mhz(const std::filesystem::path& file) {
  return read_json(file, "pairs of shader and reference clocks", [](element root) {
    double cycles = 0;
    double ticks = 0;
    for (const auto [key, samples] : object(root)) {
      if (!samples.is_array() || array(samples).size() < 2) continue;
      const array first = samples.at(0);
      const array last = samples.at(array(samples).size() - 1);
      cycles += last.at(0).get_double() - first.at(0).get_double();
      ticks += last.at(1).get_double() - first.at(1).get_double();
    }
    return ticks > 0 && cycles > 0 ? cycles / ticks * root["metadata"]["frequency"].get_double() / 1e6 : 0;
  });
}

std::map<std::string, std::string> read_snapshots(const std::filesystem::path& file) {
  return read_json(file, "a tree of file names", [](element root) {
    std::map<std::string, std::string> copies;
    visit_leaves(root, "", [&](const std::string& path, element name) {
      if (name.is_string()) copies[path] = name.get_string().value();
    });
    return copies;
  });
}

}  // namespace cdnasim::thread_trace
