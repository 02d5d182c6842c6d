// The state of the stand-in, and the frame around each of its calls.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "sim/report/progress_line.h"
#include "sim/tools/profile/profiled_gpu.h"
#include "ui/hip/allocations.h"
#include "ui/hip/graph.h"
#include "ui/hip/modules.h"
#include "ui/hip/streams.h"

namespace cdnasim::hip {

class Runtime {
 public:
  /// Made on first use, when the program's code is known.
  Gpu& gpu();
  profiling::ProfiledGpu& profiled();
  const Machine& machine() { return gpu().machine(); }

  /// Returns its time in microseconds.
  double launch(const KernelCall& call, std::string_view code);

  /// Says it on standard error and in the report, once.
  void tell(const std::string& text);

  /// Ends the program, as ROCm does after a kernel's fault, if `work` throws anything but a Failure.
  void guarded(const std::function<void()>& work);

  void note_fork() { forked_ = gpu_.has_value(); }
  bool is_forked() const { return forked_; }

  /// 5, 6 or 7, by the name that the program asked for.
  static int hip_major();

  std::mutex mutex;
  Allocations allocations{*this};
  Modules modules{*this};
  Streams streams{*this};
  Handles<Graph, Error::InvalidValue> graphs, executable_graphs;
  std::map<int, std::uint64_t> settings;  ///< What the program may set and read back, to no other effect.

 private:
  const profiling::Session& session();
  void print(const std::string& device_output);
  [[noreturn]] void end(profiling::JournalEntry::Kind kind, const std::string& message);

  std::optional<profiling::Session> session_;
  std::optional<Gpu> gpu_;
  std::optional<profiling::ProfiledGpu> profiled_;
  ProgressLine progress_;
  bool forked_ = false;
};

/// Whether this process is a fork of one that had used the device.
bool is_forked();

/// Of this thread.
Error& last_error();

/// Runs one call of the API, alone, and turns a Failure into what the call returns.
Error call(const char* name, const std::function<void(Runtime&)>& body);

}  // namespace cdnasim::hip
