#include "kernels/runner/profiler.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "kernels/runner/tools.h"
#include "sim/support/error.h"
#include "sim/support/files.h"

namespace cdnasim::runner {
namespace {

namespace fs = std::filesystem;

/// Counters that a block can collect at once, from rocprofiler-compute's description of the MI300.
const std::map<std::string, std::size_t> kCountersAtOnce{{"SQ", 8},  {"TA", 2},  {"TD", 2},  {"TCP", 4}, {"TCC", 4},
                                                         {"CPC", 2}, {"CPF", 2}, {"SPI", 2}, {"GRBM", 2}};

std::optional<fs::path> find_file_ending(const fs::path& folder, std::string_view ending) {
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (entry.path().filename().string().ends_with(ending)) return entry.path();
  }
  return std::nullopt;
}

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
  // ROCm 6.2 has no --pmc, and every version reads this file.
  const fs::path input = scratch.path() / "counters.txt";
  for (int number = 0; const auto& pass : counter_passes(counters)) {
    const std::string names = fmt::format("{}", fmt::join(pass, " "));
    const fs::path results = folder / fmt::format("pass{}", ++number);
    write_file(input, "pmc: " + names + "\n");
    run({"--input", input, "--output-format", "csv", "--output-directory", results, "--output-file", "run"}, command);
    if (!find_file_ending(results, "counter_collection.csv")) {
      throw InputError(fmt::format("rocprofv3 collected nothing for {}; does this GPU have those counters?", names));
    }
  }
}

void Profiler::collect_thread_trace(const std::vector<std::string>& command, const fs::path& folder) const {
  const TemporaryFolder scratch;
  // The runtime fills and copies buffers with kernels of its own.
  run({"--att", "--kernel-exclude-regex", "__amd_rocclr", "--output-directory", scratch.path()}, command);
  const auto listing = find_file_ending(scratch.path(), "code.json");
  if (!listing) throw InputError("rocprofv3 decoded no thread trace; that needs ROCm 7 and rocprof-trace-decoder");
  fs::copy(listing->parent_path(), folder);
}

void Profiler::run(std::vector<std::string> options, const std::vector<std::string>& command) const {
  options.insert(options.begin(), program_);
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  run_tool(options);
}

}  // namespace cdnasim::runner
