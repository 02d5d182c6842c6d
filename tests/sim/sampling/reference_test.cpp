// The reference mode defines the result. Running ahead, patterns and remembered costs must not change any part of it.
#include <random>

#include <doctest/doctest.h>

#include "sim/formats/saved/result_fields.h"
#include "tests/sim/sampling/launches.h"

namespace cdnasim::testing {
namespace {

template <class... Parts>
std::string packed(const Parts&... parts) {
  ArchiveWriter writer;
  writer(parts...);
  return writer.output();
}

void check_against_reference(const Job& job, RunOptions options = {}) {
  options.save = options.engine.allow_sampling = false;
  options.engine.record = {.cus = {CuId{}}, .max_events = 20'000};
  const Result fast = simulate(job, options);
  options.engine.reference = true;
  options.engine.threads = 1;
  const Result reference = simulate(job, options);
  CHECK(fast.cycles == reference.cycles);
  CHECK((packed(fast.instructions, fast.waits) == packed(reference.instructions, reference.waits)));
  CHECK((packed(fast.recording) == packed(reference.recording)));
  CHECK((packed(fast) == packed(reference)));
}

TEST_CASE("launches of every kind, on machines of every kind, give the reference mode's result") {
  // Small instruction caches and queues, and slow memory, take the paths that the products seldom do.
  const std::vector<std::string> settings{"l1.queue=4",
                                          "l1.bytes_in_flight=1024",
                                          "l2.latency=96",
                                          "hbm.latency_ns=6000",
                                          "power.budget_w=5",
                                          "l2.misses_per_channel=4",
                                          "instruction_cache.size=1024"};
  const char* chosen = std::getenv("CDNASIM_SEED");
  std::mt19937 random(chosen != nullptr ? std::stoi(chosen) : 1);
  for (LargeLaunch& launch : large_launches(GpuSize::Small, 1.0 / 16)) {
    std::ranges::sample(settings, std::back_inserter(launch.request.settings), random() % 3, random);
    launch.request.gpu = random() % 2 == 0 ? "mi300x" : "mi355x";
    INFO(launch.name, " on ", launch.request.gpu, " with ", launch.request.settings.back());
    check_against_reference(prepare(launch.request), {.engine = {.first_workgroups = 40 + random() % 160}});
  }
}

TEST_CASE("so do the examples, on the whole GPU and with values") {
  for (const std::string input :
       {"kernels/gemm.toml", "kernels/transpose.toml", "kernels/reduction.toml", "kernels/loop.s"}) {
    INFO(input);
    const Job job = prepare({.input = input});
    check_against_reference(job);
    check_against_reference(job, {.values = true, .engine = {.first_workgroups = 16}});
  }
}

}  // namespace
}  // namespace cdnasim::testing
