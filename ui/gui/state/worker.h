// Runs one task at a time off the window's thread. A new task cancels the one before it.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "sim/engine/engine.h"
#include "sim/support/time_left.h"

namespace cdnasim::gui {

class Worker {
 public:
  struct Status {
    bool busy = false;
    std::string stage;
    float fraction = -1;  ///< Negative if unknown.
    std::optional<double> seconds_left;
  };

  /// A task's way back to the window.
  class Context {
   public:
    /// Throws Cancelled if the task is no longer wanted.
    void stage(std::string name) const;
    ProgressCallback progress() const;

    /// `deliver` runs in Worker::poll, unless the task has been cancelled by then.
    void post(std::function<void()> deliver) const;

   private:
    friend class Worker;
    Context(Worker& worker, std::uint64_t ticket) : worker_(&worker), ticket_(ticket) {}

    Worker* worker_;
    std::uint64_t ticket_;
  };

  using Task = std::function<void(const Context&)>;
  using OnError = std::function<void(const std::string&)>;

  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// What `task` throws is delivered to `on_error`.
  void start(Task task, OnError on_error);
  void cancel();

  /// Runs the deliveries that are due, and says whether there were any.
  bool poll();

  /// Busy until the task has ended and poll has delivered all that it posted.
  Status status() const;

  /// Called from a worker's thread whenever poll has work, so that a sleeping window wakes.
  static void set_waker(void (*wake)());

 private:
  void work();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t ticket_ = 0;  // Of the one task that is wanted.
  Task task_;
  OnError on_error_;
  std::vector<std::function<void()>> deliveries_;
  Status status_;
  TimeLeft time_left_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace cdnasim::gui
