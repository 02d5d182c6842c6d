// Runs a program, or reads its profile, off the window's thread.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>

#include "ui/gui/state/profiled_program.h"
#include "ui/gui/state/worker.h"

namespace cdnasim::gui {

class ProgramLoader {
 public:
  using Deliver = std::function<void(std::shared_ptr<const ProfiledProgram>)>;

  /// Both are called from poll.
  ProgramLoader(Deliver deliver, Worker::OnError on_error)
      : deliver_(std::move(deliver)), on_error_(std::move(on_error)) {}

  // Each drops the work under way.
  void read(const std::filesystem::path& input);
  void run(ProfileRequest request);
  void drop();

  /// A program that has started is stopped, and its launches so far are delivered. Other work is dropped.
  void stop();

  bool poll() { return worker_.poll(); }
  Worker::Status status() const { return worker_.status(); }

 private:
  struct Control {
    std::atomic<bool> started = false, stops = false;
  };

  Deliver deliver_;
  Worker::OnError on_error_;
  std::shared_ptr<Control> control_;
  Worker worker_;
};

}  // namespace cdnasim::gui
