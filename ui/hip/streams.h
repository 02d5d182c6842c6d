// Streams and events, in simulated time. Work is done as it is enqueued, which is one of the orders that HIP allows.
// Only work behind a callback that has not returned has to wait, and a thread of our own then does it.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <memory>
#include <thread>

#include "ui/hip/graph.h"
#include "ui/hip/handles.h"

namespace cdnasim::hip {

struct Stream;

enum class CaptureMode : int { Global, ThreadLocal, Relaxed };

struct Capture {
  std::shared_ptr<Graph> graph;
  const Stream* origin = nullptr;
  CaptureMode mode = CaptureMode::Global;
  std::thread::id thread;
  unsigned long long id = 0;
  bool invalidated = false;
};

struct Stream {
  static constexpr unsigned kNonBlocking = 1;

  unsigned flags = 0;
  int priority = 0;
  double done_us = 0;
  int waiting = 0;  ///< Its operations in the backlog.
  std::shared_ptr<Capture> capture;
  Nodes last_nodes;  ///< What the next captured operation depends on.
};

struct Event {
  static constexpr unsigned kDisableTiming = 2;

  unsigned flags = 0;
  bool recorded = false;
  double time_us = 0;
  int waiting = 0;  ///< Its recordings in the backlog.
  std::weak_ptr<Capture> capture;
  Nodes last_nodes;
};

class Streams {
 public:
  explicit Streams(Runtime& runtime) : runtime_(runtime) {}

  /// Also takes the null stream, hipStreamLegacy and hipStreamPerThread.
  std::shared_ptr<Stream> operator[](const Stream* handle);
  bool is_null(const Stream* handle) { return (*this)[handle] == null_; }

  /// Does it, or adds it to the graph that the stream is capturing.
  void submit(const Stream* handle, Operation operation);

  /// On the null stream, and waits for it.
  void perform(Operation operation);

  void wait(const Stream* handle);
  void wait(const Event* handle);
  void wait_for_all();
  bool is_ready(const Stream* handle);
  bool is_ready(const Event* handle);

  void begin_capture(const Stream* handle, CaptureMode mode);
  std::shared_ptr<Graph> end_capture(const Stream* handle);

  /// For a call that could disturb a capture, such as hipMalloc: fails and spoils the capture, if its mode says so.
  void refuse_during_capture();

  /// Of this thread.
  static CaptureMode& capture_mode();

  Handles<Stream, Error::ContextIsDestroyed> created;
  Handles<Event> events;

 private:
  struct Queued {
    std::shared_ptr<Stream> stream;
    Operation operation;
  };

  std::vector<Stream*> ordered_before(Stream& stream) const;
  bool has_backlog(Stream& stream) const;
  void capture(Stream& stream, Operation operation);
  void refuse_capture_of(Stream& stream) const;
  void run(Stream& stream, const Operation& operation);
  void work_off_backlog();

  Runtime& runtime_;
  std::shared_ptr<Stream> null_ = std::make_shared<Stream>();
  double host_us_ = 0;  ///< The host takes no time, and advances only by waiting.
  std::array<double, static_cast<int>(Engine::None) + 1> engines_done_us_{};
  std::deque<Queued> backlog_;
  std::condition_variable_any progressed_;
  unsigned long long captures_ = 0;
};

}  // namespace cdnasim::hip
