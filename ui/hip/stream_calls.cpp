// Streams, events, callbacks and capture.
#include <algorithm>

#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

constexpr int kLowestPriority = 1, kHighestPriority = -1;

Error submit_event(const char* name, NodeType type, const Event* event, const Stream* stream) {
  return call(name, [&](Runtime& runtime) {
    runtime.streams.submit(stream, {.type = type, .event = runtime.streams.events[event]});
  });
}

/// hipStreamCaptureStatus
int capture_status(const Stream& stream) { return !stream.capture ? 0 : stream.capture->invalidated ? 2 : 1; }

}  // namespace

Operation host_operation(const HostParameters& parameters) {
  require(parameters.function != nullptr);
  return {.type = NodeType::Host,
          .callback = [parameters] { parameters.function(parameters.data); },
          .parameters = std::make_shared<HostParameters>(parameters)};
}

extern "C" {

Error hipStreamCreateWithPriority(Stream** out, unsigned flags, int priority) {
  return call(__func__, [&](Runtime& runtime) {
    require(out != nullptr && flags <= Stream::kNonBlocking);
    const Stream stream{.flags = flags, .priority = std::clamp(priority, kHighestPriority, kLowestPriority)};
    give(out, runtime.streams.created.add(std::make_shared<Stream>(stream)));
  });
}

Error hipStreamCreateWithFlags(Stream** out, unsigned flags) { return hipStreamCreateWithPriority(out, flags, 0); }
Error hipStreamCreate(Stream** out) { return hipStreamCreateWithPriority(out, 0, 0); }

Error hipStreamDestroy(Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    require(address_of(stream) > 2, Error::InvalidHandle);
    if (runtime.streams[stream]->waiting > 0) runtime.streams.wait(stream);
    runtime.streams.created.remove(stream);
  });
}

Error hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  give_if_wanted(lowest, kLowestPriority);
  give_if_wanted(highest, kHighestPriority);
  return Error::Success;
}

Error hipStreamGetFlags(Stream* stream, unsigned* out) {
  return call(__func__, [&](Runtime& runtime) { give(out, runtime.streams[stream]->flags); });
}

Error hipStreamGetPriority(Stream* stream, int* out) {
  return call(__func__, [&](Runtime& runtime) { give(out, runtime.streams[stream]->priority); });
}

Error hipStreamGetDevice(Stream* stream, int* out) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.streams[stream];
    give(out, 0);
  });
}

int hipGetStreamDeviceId(Stream* /*stream*/) { return 0; }

Error hipStreamSynchronize(Stream* stream) {
  return call(__func__, [&](Runtime& runtime) { runtime.streams.wait(stream); });
}

Error hipStreamQuery(Stream* stream) {
  return call(__func__, [&](Runtime& runtime) { require(runtime.streams.is_ready(stream), Error::NotReady); });
}

Error hipStreamWaitEvent(Stream* stream, Event* event, unsigned flags) {
  return flags > 1 ? last_error() = Error::InvalidValue : submit_event(__func__, NodeType::WaitEvent, event, stream);
}

Error hipLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return call(__func__, [&](Runtime& runtime) { runtime.streams.submit(stream, host_operation({function, data})); });
}

Error hipStreamAddCallback(Stream* stream, void (*function)(Stream*, Error, void*), void* data, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(function != nullptr && flags == 0);
    runtime.streams.submit(stream,
                           {.type = NodeType::Host, .callback = [=] { function(stream, Error::Success, data); }});
  });
}

Error hipEventCreateWithFlags(Event** out, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    // The low three bits are about waiting, timing and other processes, and the high three about fences.
    constexpr unsigned kKnownFlags = 0xE000'0007;
    require(out != nullptr && (flags & ~kKnownFlags) == 0);
    give(out, runtime.streams.events.add(std::make_shared<Event>(Event{.flags = flags})));
  });
}

Error hipEventCreate(Event** out) { return hipEventCreateWithFlags(out, 0); }

Error hipEventDestroy(Event* event) {
  return call(__func__, [&](Runtime& runtime) { runtime.streams.events.remove(event); });
}

Error hipEventRecord(Event* event, Stream* stream) {
  return submit_event(__func__, NodeType::RecordEvent, event, stream);
}

Error hipEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  if (flags == 0) return hipEventRecord(event, stream);
  return call(__func__, [](Runtime&) { throw Failure{Error::NotSupported, "external events are not supported"}; });
}

Error hipEventSynchronize(Event* event) {
  return call(__func__, [&](Runtime& runtime) { runtime.streams.wait(event); });
}

Error hipEventQuery(Event* event) {
  return call(__func__, [&](Runtime& runtime) { require(runtime.streams.is_ready(event), Error::NotReady); });
}

Error hipEventElapsedTime(float* milliseconds, Event* start, Event* stop) {
  return call(__func__, [&](Runtime& runtime) {
    require(milliseconds != nullptr);
    for (const Event* handle : {start, stop}) {
      const Event& event = *runtime.streams.events[handle];
      require(event.recorded && (event.flags & Event::kDisableTiming) == 0, Error::InvalidHandle);
      require(runtime.streams.is_ready(handle), Error::NotReady);
    }
    give(milliseconds, (stop->time_us - start->time_us) / 1000);
  });
}

Error hipStreamBeginCapture(Stream* stream, CaptureMode mode) {
  return call(__func__, [&](Runtime& runtime) { runtime.streams.begin_capture(stream, mode); });
}

Error hipStreamEndCapture(Stream* stream, Graph** out) {
  return call(__func__, [&](Runtime& runtime) {
    give(out, nullptr);
    give(out, runtime.graphs.add(runtime.streams.end_capture(stream)));
  });
}

Error hipStreamIsCapturing(Stream* stream, int* out) {
  return call(__func__, [&](Runtime& runtime) { give(out, capture_status(*runtime.streams[stream])); });
}

Error hipStreamGetCaptureInfo_v2(Stream* handle, int* status, unsigned long long* id, Graph** graph, Node*** last,
                                 std::size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    Stream& stream = *runtime.streams[handle];
    give(status, capture_status(stream));
    if (!stream.capture) return;
    give_if_wanted(id, stream.capture->id);
    if (graph != nullptr) give(graph, runtime.graphs.add(stream.capture->graph));
    give_if_wanted(last, stream.last_nodes.data());
    give_if_wanted(count, stream.last_nodes.size());
  });
}

Error hipStreamGetCaptureInfo(Stream* stream, int* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

Error hipThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return call(__func__, [&](Runtime&) {
    require(mode != nullptr && *mode >= CaptureMode::Global && *mode <= CaptureMode::Relaxed);
    std::swap(*mode, Streams::capture_mode());
  });
}

}  // extern "C"

}  // namespace cdnasim::hip
