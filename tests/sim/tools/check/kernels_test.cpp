// Compiled kernels: the correct ones must pass, and each of their mutants must be caught for what it is.
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>
#include <regex>

#include <fmt/core.h>

#include "sim/support/files.h"
#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

const std::filesystem::path kFolder = "tests/sim/tools/check/kernels";

/// The kernels of one compilation, on a device that holds their data.
class Compiled {
 public:
  Compiled(const std::string& gpu, int level, int bug) : gpu_(gpu) {
    setenv("HIPCC_COMPILE_FLAGS_APPEND", fmt::format("-O{}", level).c_str(), 1);
    module_ = gpu_.load_module(kFolder / "all.hip", {{"BUG", std::to_string(bug)}});
    unsetenv("HIPCC_COMPILE_FLAGS_APPEND");
    std::mt19937 random(1);
    std::vector<float> values(kThreads);
    std::vector<std::uint32_t> ids(kThreads);
    for (float& value : values) value = static_cast<float>(random() % 2000) / 1000 - 0.9F;
    for (std::uint32_t& id : ids) id = random();
    for (const std::uint32_t size : {1, 1, 4, 4})
      arguments_.emplace_back(buffers_.emplace_back(gpu_.allocate(4 * size * kThreads)));
    arguments_.emplace_back(kThreads - 9);
    gpu_.write(buffers_[0], values.data(), 4 * kThreads);
    gpu_.write(buffers_[1], ids.data(), 4 * kThreads);
  }

  Job job(const std::string& kernel) {
    return gpu_.job({module_, kernel, {6, 1, 1}, {256, 1, 1}, kernel == "dynamic_tile" ? 1024U : 0U, arguments_});
  }
  CheckReport check(const Job& job) { return check_kernel(gpu_, job, {.advice = false}); }

  Gpu& gpu() { return gpu_; }
  DeviceAddress out() const { return buffers_[2]; }
  DeviceAddress work() const { return buffers_[3]; }

 private:
  static constexpr std::uint32_t kThreads = 6 * 256;

  Gpu gpu_;
  ModuleId module_{};
  std::vector<DeviceAddress> buffers_;
  std::vector<ArgumentValue> arguments_;
};

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  const std::regex kernel(R"(\nKERNEL\((\w+)\))");
  for (const char* file : {"lds.h", "global.h", "values.h"}) {
    const std::string text = read_text(kFolder / file, 1 << 20);
    for (auto match = std::sregex_iterator(text.begin(), text.end(), kernel); match != std::sregex_iterator(); ++match)
      names.push_back((*match)[1]);
  }
  return names;
}

/// "kind: fix" of each error.
std::string errors_in(const CheckReport& report) {
  std::string text;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Error) text += fmt::format("{}: {}\n", finding.kind, finding.fix);
  }
  return text;
}

TEST_CASE("correct kernels have no error or warning at any level of optimisation, on either target") {
  const std::vector<std::string> names = kernel_names();
  CHECK(names.size() >= 60);
  for (const char* gpu : {"mi300x", "mi355x"}) {
    for (const int level : {0, 1, 2, 3}) {
      Compiled compiled(gpu, level, 0);
      for (const std::string& name : names) {
        INFO(name, " at -O", level, " on ", std::string(gpu));
        const CheckReport report = compiled.check(compiled.job(name));
        CHECK(report.coverage.workgroups.size() == 6);
        for (const Finding& finding : report.findings) FAIL_CHECK(finding.message);
      }
    }
  }
}

TEST_CASE("each mutant of the source is an error of the right kind, with the right fix") {
  const std::string lds = "lds_race", global = "global_race", unset = "uninitialized_read", bounds = "out_of_bounds";
  const std::string release = "buffer_wbl2 sc1", acquire = "buffer_inv sc1", barrier = "divergent_barrier";
  const std::map<std::string, std::vector<std::string>> by_bug{
      {"reverse_tile", {lds, bounds}},
      {"tree_sum", {lds, unset}},
      {"transpose_padded", {unset}},
      {"scan_in_place", {lds}},
      {"double_buffered", {lds}},
      {"stencil_with_halo", {unset}},
      {"bitonic_sort", {lds}},
      {"histogram_in_lds", {lds, lds, unset}},
      {"float_maximum", {lds, lds}},
      {"compact_in_lds", {lds, unset}},
      {"slots_after_broadcast", {lds}},
      {"flag_in_lds", {lds, lds}},
      {"ring_of_flags", {lds}},
      {"counter_as_barrier", {lds}},
      {"lock_in_lds", {lds}},
      {"last_wave_sums", {lds}},
      {"wave_private_rows", {lds}},
      {"lanes_agree", {"each lane its own"}},
      {"dynamic_tile", {bounds}},
      {"update_in_condition", {barrier}},
      {"counts_of_one_wave", {"each lane its own"}},
      {"one_slot_per_wave", {lds}},
      {"tiled_product", {lds}},
      {"guarded_copy", {bounds, bounds}},
      {"grid_stride", {global}},
      {"wide_copy", {bounds}},
      {"interleaved_bytes", {global}},
      {"gather", {bounds}},
      {"permute", {global}},
      {"update_in_place", {global}},
      {"one_store_per_group", {global, global}},
      {"atomic_total", {global, global}},
      {"histogram_in_memory", {global}},
      {"one_slot_per_group", {"two launches"}},
      {"test_before_atomic", {global}},
      {"histogram_of_one_wave", {"each lane its own"}},
      {"work_queue", {lds}},
      {"exchange_in_memory", {"s_barrier", "two launches"}},
      {"last_group_sums", {release, acquire, global}},
      {"split_k", {global, release, release}},
      {"stream_k", {release, acquire, global}},
      {"write_through", {"Give the store", "s_waitcnt vmcnt(0) after", "Give the load"}},
      {"chained_scan", {acquire, release, "atomic load and store"}},
      {"look_back", {"sc1"}},
      {"spin_lock", {acquire, release, global}},
      {"ticket_lock", {release}},
      {"jacobi", {release, acquire, global}},
      {"flags_as_barrier", {global}},
      {"volatile_flag", {release}},
      {"flag_within_group", {global}},
      {"select_after_read", {unset}},
      {"branch_after_read", {unset}},
      {"index_from_lds", {unset}},
      {"shuffle_first_lanes", {unset}},
      {"dpp_first_lanes", {unset}},
      {"matrix_with_spare_rows", {unset}},
      {"local_array", {"local variable"}}};
  int mutants = 0;
  for (const std::size_t bug : {1, 2, 3}) {
    Compiled compiled(bug == 2 ? "mi355x" : "mi300x", 3, static_cast<int>(bug));
    for (const auto& [name, expected] : by_bug) {
      if (bug > expected.size()) continue;
      INFO(name, " with BUG=", bug);
      CHECK_CONTAINS(errors_in(compiled.check(compiled.job(name))), expected[bug - 1]);
      ++mutants;
    }
    if (bug != 1) continue;
    // The waves that skip these barriers share nothing afterwards, just as after an early return.
    for (const char* name : {"uniform_condition", "uniform_trips"}) {
      const CheckReport report = compiled.check(compiled.job(name));
      CHECK(report.clean());
      CHECK(std::ranges::count(report.findings, barrier, &Finding::kind) > 0);
    }
  }
  MESSAGE(mutants, " mutants");

  Compiled unoptimised("mi300x", 0, 1);
  for (const auto& [name, expected] : by_bug) {
    INFO(name, " at -O0");
    // These need a value to be followed, which ends where it is put in scratch.
    if (name.ends_with("_of_one_wave") || name == "test_before_atomic") continue;
    CHECK(!unoptimised.check(unoptimised.job(name)).clean());
  }
}

TEST_CASE("a hand-over without one of its fences, barriers or sc1 bits is an error") {
  Compiled compiled("mi300x", 3, 0);
  int mutants = 0;
  for (const char* name : {"split_k", "stream_k", "write_through", "ticket_lock"}) {
    const Job original = compiled.job(name);
    for (std::size_t index = 0; index < original.program->instructions.size(); ++index) {
      const auto program = std::make_shared<Program>(*original.program);
      Instruction& changed = program->instructions[index];
      // In these kernels each fence and barrier has a duty.
      if (changed.mnemonic == "s_barrier") {
        changed.mnemonic = "s_nop";
        changed.operands = parse_instruction("s_nop 0").operands;
      } else if (std::erase_if(changed.modifiers, [](const Modifier& bit) { return bit.name == "sc1"; }) == 0) {
        continue;
      }
      Job job = original;
      job.program = program;
      INFO(std::string(name), ": ", original.program->instructions[index].text);
      CHECK(!compiled.check(job).clean());
      ++mutants;
    }
  }
  MESSAGE(mutants, " mutants");
  CHECK(mutants >= 15);
}

TEST_CASE("LDS that nothing wrote spoils the values of a run") {
  Compiled compiled("mi300x", 3, 1);
  compiled.gpu().run_untimed(compiled.job("stencil_with_halo"), {.values = true});
  std::array<float, 256> out{};
  compiled.gpu().read(out.data(), compiled.out(), sizeof out);
  CHECK(std::isfinite(out[254]));
  CHECK(std::isnan(out[255]));
}

TEST_CASE("a launch is checked on what the device holds, and leaves that as it is") {
  Compiled compiled("mi300x", 3, 0);
  const Job job = compiled.job("append");
  std::uint32_t used = 0;
  CHECK(compiled.check(job).clean());
  compiled.gpu().read(&used, compiled.work(), sizeof used);
  CHECK(used == 0);

  used = 4 * 6 * 256 - 10;
  compiled.gpu().write(compiled.work(), &used, sizeof used);
  CHECK_CONTAINS(errors_in(compiled.check(job)), "out_of_bounds");
}

}  // namespace
}  // namespace cdnasim::testing
