// Threads that share out the XCDs. Only headers, so that a program that never includes this needs no oneTBB.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <vector>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace cdnasim {

/// Calls `body(threaded)` with up to `threads` threads at hand for run_each, or one for each core if that is 0.
template <class Body>
void with_workers(int threads, std::size_t tasks, const Body& body) {
  const int cores = tbb::info::default_concurrency();
  const int used = std::min({threads > 0 ? threads : cores, cores, static_cast<int>(tasks)});
  if (used <= 1) return body(false);
  tbb::task_arena(used).execute([&] { body(true); });
}

template <class Task>
std::exception_ptr fault_of(const Task& task, std::size_t number) {
  try {
    task(number);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

inline void rethrow_first(const std::vector<std::exception_ptr>& faults) {
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

/// Calls `task` with each number below `tasks`. Of several exceptions it throws the first task's, as one thread would.
template <class Task>
void run_each(std::size_t tasks, bool threaded, const Task& task) {
  if (!threaded) {
    for (std::size_t number = 0; number < tasks; ++number) task(number);
    return;
  }
  std::vector<std::exception_ptr> faults(tasks);
  tbb::parallel_for(
      std::size_t{0}, tasks, [&](std::size_t number) { faults[number] = fault_of(task, number); },
      tbb::static_partitioner());
  rethrow_first(faults);
}

/// As run_each, for tasks of two steps. A thread keeps to the same tasks from call to call, for the sake of its caches.
/// It leaves their second steps, which should be the shorter, until last, so that one that is done early can take some.
template <class First, class Second>
void run_each_in_steps(std::size_t tasks, bool threaded, const First& first, const Second& second) {
  if (!threaded) {
    for (std::size_t number = 0; number < tasks; ++number) {
      first(number);
      second(number);
    }
    return;
  }
  enum Stage : std::uint8_t { BeforeFirst, BeforeSecond, Taken };
  struct alignas(64) Task {
    std::atomic<Stage> stage = BeforeFirst;
  };
  std::vector<Task> states(tasks);
  std::vector<std::exception_ptr> faults(tasks);
  const auto take = [&](std::size_t number, Stage step) {
    Stage expected = step;
    if (!states[number].stage.compare_exchange_strong(expected, Taken)) return;
    faults[number] = step == BeforeFirst ? fault_of(first, number) : fault_of(second, number);
    if (step == BeforeFirst && !faults[number]) states[number].stage = BeforeSecond;
  };
  const std::size_t threads = std::min<std::size_t>(tbb::this_task_arena::max_concurrency(), tasks);
  run_each(threads, true, [&](std::size_t thread) {
    const std::size_t begin = thread * tasks / threads, end = (thread + 1) * tasks / threads;
    for (std::size_t number = begin; number < end; ++number) take(number, BeforeFirst);
    for (std::size_t number = end; number-- > begin;) take(number, BeforeSecond);
    for (std::size_t other = 1; other <= tasks; ++other) {
      for (const Stage step : {BeforeFirst, BeforeSecond}) take((begin + tasks - other) % tasks, step);
    }
  });
  rethrow_first(faults);
}

/// As run_each, and also calls `then` with each number, in order and one at a time, while later tasks still run.
template <class Task, class Then>
void run_each_then(std::size_t tasks, bool threaded, const Task& task, const Then& then) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> faults(tasks);
  std::vector<bool> done(tasks);
  std::size_t followed = 0;
  std::mutex mutex;
  run_each(tasks, threaded, [&](std::size_t) {
    const std::size_t number = next++;
    faults[number] = fault_of(task, number);
    const std::scoped_lock lock(mutex);
    for (done[number] = true; followed < tasks && done[followed]; ++followed) then(followed);
  });
  rethrow_first(faults);
}

}  // namespace cdnasim
