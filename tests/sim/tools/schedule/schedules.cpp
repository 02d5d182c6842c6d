#include "tests/sim/tools/schedule/schedules.h"

#include <algorithm>

#include <doctest/doctest.h>

#include "sim/run/execution.h"
#include "sim/tools/schedule/rules.h"

namespace cdnasim::testing {

int sync_at(const Schedule& schedule, int index, bool barrier) {
  for (int entry = 0; entry < std::ssize(schedule.sync); ++entry) {
    if (schedule.find(Stream::Sync)->on(0)[entry] == index && schedule.sync[entry].barrier == barrier) return entry;
  }
  FAIL("nothing at ", index);
  return 0;
}

Schedule plain_schedule(const LoopShape& shape, int code_paths) {
  Schedule schedule{.shape = shape, .code_paths = code_paths, .ngl_shift = shape.loads(), .nll_shift = shape.loads()};
  const int last = shape.mfmas() - 1;
  const auto position = [&](Stream stream, int index) {
    schedule.streams.push_back({stream, {std::vector(schedule.length_of(stream), index)}});
  };
  for (const Stream stream : {Stream::GrIncA, Stream::GrIncB, Stream::LrA0, Stream::LrB0}) position(stream, -1);
  for (const Stream stream : {Stream::LrsA, Stream::LrsB, Stream::GrA, Stream::GrB, Stream::LwsA, Stream::LwsB})
    position(stream, 0);
  for (const Stream stream : {Stream::LrA1, Stream::LrB1, Stream::Lcc}) position(stream, last);
  add_sync(schedule, {.dscnt = 0}, -1);
  add_sync(schedule, {.dscnt = 0, .vlcnt = 0}, 0);
  add_sync(schedule, {.barrier = true}, 0);
  return schedule;
}

std::vector<ScheduleFinding> errors_of(const Schedule& schedule) {
  validate(schedule);
  std::vector<ScheduleFinding> errors = schedule::check_order(schedule);
  std::ranges::move(schedule::check_waits(schedule), std::back_inserter(errors));
  return errors;
}

std::string result_of(const Job& job, Interleaving interleaving) {
  ExecutorOptions options = executor_options(job);
  options.values = true;
  options.landing = interleaving.landing;
  const auto executor = make_executor(*job.program, job.launch, options);
  const int waves = executor->dispatch().resources.waves;
  Placement placement;
  for (int wave = 0; wave < waves; ++wave) placement.waves.push_back({wave % kSimdsPerCu, wave / kSimdsPerCu});

  Effects effects;
  const auto workgroup = executor->start(0, placement);
  std::vector<InstructionIndex> next(waves, workgroup->wave(0).first());
  while (std::ranges::count(next, kNoInstruction) < waves) {
    for (int turn = 0; turn < waves; ++turn) {
      const int wave = interleaving.last_wave_first ? waves - 1 - turn : turn;
      for (bool at_barrier = false; !at_barrier && next[wave] != kNoInstruction;) {
        at_barrier = job.program->instructions[next[wave]].mnemonic == "s_barrier";
        next[wave] = workgroup->wave(wave).step(0, effects);
      }
      executor->synchronize();
    }
  }
  return executor->buffer_bytes(2);
}

}  // namespace cdnasim::testing
