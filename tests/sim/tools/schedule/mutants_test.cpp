// Whatever really gives a wrong value, with loads landing as early and as late as the waits allow, must be flagged.
#include <algorithm>
#include <random>
#include <set>

#include <doctest/doctest.h>

#include "sim/tools/check/check.h"
#include "tests/sim/tools/schedule/schedules.h"

namespace cdnasim::testing {
namespace {

std::set<std::string> results_of(const Job& job) {
  std::set<std::string> results;
  for (const LoadLanding landing : {LoadLanding::Earliest, LoadLanding::Latest}) {
    for (const bool reversed : {false, true}) results.insert(result_of(job, {landing, reversed}));
  }
  return results;
}

bool has_error(const Job& job) {
  const CheckReport report = check_kernel(job, {.workgroups = 1, .advice = false});
  return std::ranges::count(report.findings, Severity::Error, &Finding::severity) > 0;
}

/// Loosens a wait, or drops or moves a wait or barrier; or else moves a memory instruction and returns false.
bool mutate(Schedule& schedule, std::mt19937& random) {
  const int entry = static_cast<int>(random() % schedule.sync.size());
  const int shift = static_cast<int>(random() % 13) - 6;
  const auto choice = random() % 5;
  if (choice == 0 || (choice == 1 && schedule.sync[entry].barrier)) {
    remove_sync(schedule, entry);
  } else if (choice == 1) {
    SyncOp& wait = schedule.sync[entry];
    (wait.vlcnt != kNoCondition ? wait.vlcnt : wait.dscnt) += 1 + std::abs(shift);
  } else if (choice == 2) {
    move_instruction(schedule, Stream::Sync, entry, schedule.find(Stream::Sync)->on(0)[entry] + shift);
  } else {
    const auto stream = static_cast<Stream>(static_cast<int>(Stream::GrA) + random() % 6);
    const int moved = static_cast<int>(random() % schedule.length_of(stream));
    // Past GRInc a load's address would be wild, and past LCC the loop would not end.
    move_instruction(schedule, stream, moved, std::min(schedule.find(stream)->on(0)[moved] + shift, 44));
    return false;
  }
  return true;
}

TEST_CASE("mutants of schedules") {
  constexpr int kMutantsOfEach = 52;
  std::mt19937 random(1);
  int wrong = 0;
  const ScheduleOptions one_tile{.gemm = GemmShape{256, 96, 256}};
  for (const char* name : {"nt_draft", "nt_merged", "nn_merged", "tn_merged"}) {
    const Schedule original = example(name);
    const std::set<std::string> right = results_of(schedule_job(original, one_tile));
    REQUIRE(right.size() == 1);
    for (int number = 0; number < kMutantsOfEach; ++number) {
      Schedule mutant = original;
      const bool only_sync = mutate(mutant, random);
      const Job job = schedule_job(mutant, one_tile);
      const std::set<std::string> results = results_of(job);
      if (results == right) continue;
      ++wrong;
      INFO(print_schedule(mutant));
      CHECK(!errors_of(mutant).empty());

      // A load sent to the wrong place is wrong however it lands: that is no race, and only the rules can know.
      if (only_sync || results.contains(*right.begin())) CHECK(has_error(job));
    }
  }
  MESSAGE(wrong, " of ", 4 * kMutantsOfEach, " mutants gave a wrong value");
  CHECK(wrong >= 50);
}

TEST_CASE("mutants of a compiled GEMM") {
  const std::string matrix = "buffer=f16,count=32768,fill=random";
  const Job original = prepare({.input = "kernels/gemm.toml",
                                .grid = Dimensions{1, 1, 1},
                                .arguments = {matrix, matrix, matrix, "u32=128", "u32=256"}});
  const std::set<std::string> right = results_of(original);
  REQUIRE(right.size() == 1);

  int wrong = 0;
  int mutants = 0;
  for (std::size_t index = 0; index < original.program->instructions.size(); ++index) {
    const std::string& mnemonic = original.program->instructions[index].mnemonic;
    if (mnemonic != "s_waitcnt" && mnemonic != "s_barrier") continue;
    auto program = std::make_shared<Program>(*original.program);
    Instruction& changed = program->instructions[index];
    if (mnemonic == "s_barrier") {
      changed.mnemonic = "s_nop";
      changed.operands = parse_instruction("s_nop 0").operands;
    }
    for (Modifier& count : changed.modifiers) ++count.value;
    Job job = original;
    job.program = program;
    ++mutants;
    try {
      if (results_of(job) == right) continue;
    } catch (const KernelFault&) {
      // An argument that had not landed was taken for an address.
      CHECK(mnemonic == "s_waitcnt");
    }
    ++wrong;
    INFO(original.program->where(index));
    CHECK(has_error(job));
  }
  MESSAGE(wrong, " of ", mutants, " mutants gave a wrong value");
  CHECK(wrong >= 10);
}

}  // namespace
}  // namespace cdnasim::testing
