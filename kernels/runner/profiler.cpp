#include "kernels/runner/profiler.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "kernels/runner/tools.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

namespace fs = std::filesystem;

/// Counters that a block can collect at once, from rocprofiler-compute's description of the MI300.
const std::map<std::string, std::size_t> kCountersAtOnce{{"SQ", 8},  {"TA", 2},  {"TD", 2},  {"TCP", 4}, {"TCC", 4},
                                                         {"CPC", 2}, {"CPF", 2}, {"SPI", 2}, {"GRBM", 2}};

/// The first file below `folder` whose name `is_wanted`.
std::optional<fs::path> find_file(const fs::path& folder, bool (*is_wanted)(std::string_view)) {
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (is_wanted(entry.path().filename().string())) return entry.path();
  }
  return std::nullopt;
}

bool is_counter_file(std::string_view name) { return name.ends_with("counter_collection.csv"); }

/// Such as se0_sm1_sl0_wv0.json.
bool is_wave_file(std::string_view name) { return name.starts_with("se") && contains(name, "_wv"); }

}  // namespace

std::vector<std::string> default_counters() {
  return {"SQ_WAVES",
          "SQ_INSTS_VALU",
          "SQ_INSTS_SALU",
          "SQ_INSTS_MFMA",
          "SQ_INSTS_LDS",
          "SQ_INSTS_SMEM",
          "SQ_INSTS_VMEM",
          "SQ_INSTS_BRANCH",
          "SQ_LDS_BANK_CONFLICT",
          "SQ_LDS_IDX_ACTIVE",
          "SQ_VALU_MFMA_BUSY_CYCLES",
          "TCP_TCC_READ_REQ_sum",
          "TCP_TCC_WRITE_REQ_sum",
          "TCC_HIT_sum",
          "TCC_MISS_sum",
          "TCC_EA0_RDREQ_sum",
          "TCC_EA0_WRREQ_sum"};
}

std::vector<std::vector<std::string>> counter_passes(const std::vector<std::string>& counters) {
  std::vector<std::vector<std::string>> passes, derived;
  std::map<std::string, std::size_t> used;
  for (auto name = counters.begin(); name != counters.end(); ++name) {
    if (name->empty() ||
        !std::ranges::all_of(*name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; })) {
      throw InputError(fmt::format("'{}' is not the name of a counter", *name));
    }
    if (std::find(counters.begin(), name, *name) != name) continue;
    const auto block = kCountersAtOnce.find(name->starts_with("SQC_") ? "SQ" : name->substr(0, name->find('_')));
    if (block == kCountersAtOnce.end()) {
      derived.push_back({*name});  // It may need any of the blocks.
      continue;
    }
    const std::size_t pass = used[block->first]++ / block->second;
    passes.resize(std::max(passes.size(), pass + 1));
    passes[pass].push_back(*name);
  }
  passes.insert(passes.end(), derived.begin(), derived.end());
  return passes;
}

Profiler::Profiler() : program_(find_tool("rocprofv3", "for counters and thread traces")) {}

void Profiler::collect_counters(const std::vector<std::string>& command, const std::vector<std::string>& counters,
                                const fs::path& folder) const {
  const TemporaryFolder scratch;
  // ROCm 6.2 has no --pmc. Its first rocprofv3 reads the list "metrics", and later ones read "jobs".
  const fs::path input = scratch.path() / "counters.json";
  for (int number = 0; const auto& pass : counter_passes(counters)) {
    const fs::path results = folder / fmt::format("pass{}", ++number);
    const std::string list = fmt::format(R"([{{"pmc": ["{}"]}}])", fmt::join(pass, R"(", ")"));
    write_file(input, fmt::format("{{\"jobs\": {0}, \"metrics\": {0}}}\n", list));
    // A CSV file is written only if there is something in it, unlike a database.
    run({"--input", input, "--output-format", "csv", "--output-directory", results, "--output-file", "run"}, command);
    if (!find_file(results, is_counter_file)) {
      throw InputError(
          fmt::format("rocprofv3 collected nothing for {}; does this GPU have those counters?", fmt::join(pass, " ")));
    }
  }
}

bool Profiler::collect_thread_trace(const std::vector<std::string>& command, const fs::path& folder) const {
  const TemporaryFolder scratch;
  // The runtime fills and copies buffers with kernels of its own.
  run({"--att", "--kernel-exclude-regex", "__amd_rocclr", "--output-directory", scratch.path()}, command);
  const auto wave = find_file(scratch.path(), is_wave_file);
  if (wave) fs::copy(wave->parent_path(), folder);
  return wave.has_value();
}

void Profiler::run(std::vector<std::string> options, const std::vector<std::string>& command) const {
  options.insert(options.begin(), program_);
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  run_tool(options);
}

}  // namespace cdnasim::runner
