#include "ui/hip/streams.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

constexpr std::uint64_t kLegacyStream = 1, kPerThreadStream = 2;

/// A callback that takes longer may be waiting for the very thread that enqueued it.
constexpr auto kCallbackPatience = std::chrono::milliseconds(50);

bool is_blocking(const Stream& stream) { return (stream.flags & Stream::kNonBlocking) == 0; }

[[noreturn]] void spoil(Capture& capture, Error error) {
  capture.invalidated = true;
  throw Failure{error};
}

}  // namespace

CaptureMode& Streams::capture_mode() {
  thread_local CaptureMode mode = CaptureMode::Global;
  return mode;
}

std::shared_ptr<Stream> Streams::operator[](const Stream* handle) {
  if (address_of(handle) <= kLegacyStream) return null_;
  if (address_of(handle) != kPerThreadStream) return created[handle];
  thread_local const Stream* const own = created.add(std::make_shared<Stream>());
  return created[own];
}

/// The streams whose earlier work this one's next waits for, itself included.
std::vector<Stream*> Streams::ordered_before(Stream& stream) const {
  std::vector<Stream*> streams{&stream};
  if (&stream != null_.get()) {
    if (is_blocking(stream)) streams.push_back(null_.get());
    return streams;
  }
  for (const auto& [handle, other] : created.all()) {
    if (is_blocking(*other)) streams.push_back(other.get());
  }
  return streams;
}

bool Streams::has_backlog(Stream& stream) const {
  return !backlog_.empty() && std::ranges::any_of(ordered_before(stream), &Stream::waiting);
}

void Streams::refuse_capture_of(Stream& stream) const {
  for (const Stream* other : ordered_before(stream)) {
    if (other->capture)
      spoil(*other->capture, other == &stream ? Error::StreamCaptureUnsupported : Error::StreamCaptureImplicit);
  }
}

void Streams::run(Stream& stream, const Operation& operation) {
  double start = host_us_;
  for (const Stream* other : ordered_before(stream)) start = std::max(start, other->done_us);
  double& engine = engines_done_us_[static_cast<int>(operation.engine)];
  if (operation.engine != Engine::None) start = std::max(start, engine);
  if (operation.type == NodeType::WaitEvent) start = std::max(start, operation.event->time_us);
  if (operation.type == NodeType::RecordEvent) operation.event->time_us = start;
  stream.done_us = start + (operation.perform ? operation.perform() : 0);
  engine = std::max(engine, stream.done_us);
}

void Streams::work_off_backlog() {
  std::unique_lock lock(runtime_.mutex);
  for (; !backlog_.empty(); backlog_.pop_front()) {
    const auto& [stream, operation] = backlog_.front();
    runtime_.guarded([&, &queued = backlog_.front()] { run(*queued.stream, queued.operation); });
    if (operation.callback) {
      lock.unlock();
      operation.callback();
      lock.lock();
    }
    --stream->waiting;
    if (operation.type == NodeType::RecordEvent) --operation.event->waiting;
    progressed_.notify_all();
  }
}

void Streams::capture(Stream& stream, Operation operation) {
  require(!stream.capture->invalidated, Error::StreamCaptureInvalidated);
  if (operation.type == NodeType::RecordEvent) {
    operation.event->capture = stream.capture;
    operation.event->last_nodes = stream.last_nodes;
  } else if (operation.type != NodeType::WaitEvent || operation.event->capture.expired()) {
    stream.last_nodes = {stream.capture->graph->add({operation.type, {operation}, stream.last_nodes})};
  } else {
    if (operation.event->capture.lock() != stream.capture) spoil(*stream.capture, Error::StreamCaptureMerge);
    for (Node* node : operation.event->last_nodes) {
      if (std::ranges::count(stream.last_nodes, node) == 0) stream.last_nodes.push_back(node);
    }
  }
}

void Streams::submit(const Stream* handle, Operation operation) {
  const std::shared_ptr<Stream> stream = (*this)[handle];
  const bool waits = operation.type == NodeType::WaitEvent, records = operation.type == NodeType::RecordEvent;
  // Waiting for a captured event joins its capture.
  if (waits && !stream->capture && stream != null_) stream->capture = operation.event->capture.lock();
  if (stream->capture) return capture(*stream, std::move(operation));
  refuse_capture_of(*stream);
  if (records) {
    operation.event->recorded = true;
    operation.event->capture.reset();
  }
  const bool blocks_host = operation.blocks_host;
  if (operation.callback || has_backlog(*stream) || (waits && operation.event->waiting > 0)) {
    ++stream->waiting;
    if (records) ++operation.event->waiting;
    backlog_.push_back({stream, std::move(operation)});
    if (backlog_.size() == 1) {
      std::thread(&Streams::work_off_backlog, this).detach();
      progressed_.wait_for(runtime_.mutex, kCallbackPatience, [&] { return backlog_.empty(); });
    }
  } else {
    run(*stream, operation);
  }
  if (blocks_host) wait(handle);
}

void Streams::perform(Operation operation) {
  operation.blocks_host = true;
  submit(nullptr, std::move(operation));
}

void Streams::wait(const Stream* handle) {
  progressed_.wait(runtime_.mutex, [&] { return is_ready(handle); });
}

void Streams::wait(const Event* handle) {
  progressed_.wait(runtime_.mutex, [&] { return is_ready(handle); });
}

void Streams::wait_for_all() {
  progressed_.wait(runtime_.mutex, [&] { return backlog_.empty(); });
  host_us_ = std::max(host_us_, std::ranges::max(engines_done_us_));
}

/// A host that has seen work done is past it in time.
bool Streams::is_ready(const Stream* handle) {
  Stream& stream = *(*this)[handle];
  refuse_capture_of(stream);
  if (has_backlog(stream)) return false;
  for (const Stream* other : ordered_before(stream)) host_us_ = std::max(host_us_, other->done_us);
  return true;
}

bool Streams::is_ready(const Event* handle) {
  const Event& event = *events[handle];
  if (const auto capture = event.capture.lock()) spoil(*capture, Error::CapturedEvent);
  if (event.waiting == 0) host_us_ = std::max(host_us_, event.time_us);
  return event.waiting == 0;
}

void Streams::begin_capture(const Stream* handle, CaptureMode mode) {
  Stream& stream = *(*this)[handle];
  require(!is_null(handle), Error::StreamCaptureUnsupported);
  require(mode >= CaptureMode::Global && mode <= CaptureMode::Relaxed);
  require(!stream.capture, Error::IllegalState);
  stream.capture = std::make_shared<Capture>(
      Capture{std::make_shared<Graph>(), &stream, mode, std::this_thread::get_id(), ++captures_});
}

std::shared_ptr<Graph> Streams::end_capture(const Stream* handle) {
  const Stream& stream = *(*this)[handle];
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, Error::IllegalState);
  require(capture->origin == &stream, Error::StreamCaptureUnmatched);
  require(capture->mode == CaptureMode::Relaxed || capture->thread == std::this_thread::get_id(),
          Error::StreamCaptureWrongThread);
  const Nodes reached = Graph::ordered(stream.last_nodes);
  const std::set joined(reached.begin(), reached.end());
  bool all_joined = true;
  for (const auto& [other_handle, other] : created.all()) {
    if (other->capture != capture) continue;
    all_joined &= std::ranges::all_of(other->last_nodes, [&](Node* node) { return joined.contains(node); });
    other->capture.reset();
    other->last_nodes.clear();
  }
  require(!capture->invalidated, Error::StreamCaptureInvalidated);
  require(all_joined, Error::StreamCaptureUnjoined);
  return capture->graph;
}

void Streams::refuse_during_capture() {
  if (capture_mode() == CaptureMode::Relaxed) return;
  for (const auto& [handle, stream] : created.all()) {
    Capture* capture = stream->capture.get();
    if (capture == nullptr || capture->mode == CaptureMode::Relaxed) continue;
    const bool global = capture->mode == CaptureMode::Global && capture_mode() == CaptureMode::Global;
    if (global || capture->thread == std::this_thread::get_id()) spoil(*capture, Error::StreamCaptureUnsupported);
  }
}

}  // namespace cdnasim::hip
