#include "ui/hip/runtime.h"

#include <cfenv>
#include <csignal>
#include <cstdio>
#include <iostream>

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "sim/support/text.h"

namespace cdnasim::hip {
namespace {

using Kind = profiling::JournalEntry::Kind;

constexpr int kBadInputStatus = 2, kFaultStatus = 3;
constexpr std::size_t kNameInProgress = 24;

/// Never destroyed, since programs call HIP from their own destructors.
Runtime& the_runtime() {
  static Runtime* const runtime = [] {
    pthread_atfork(nullptr, nullptr, [] { the_runtime().note_fork(); });
    return new Runtime;
  }();
  return *runtime;
}

/// A program that is built with -ffast-math flushes denormals, which would change what kernels compute.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

void complain(const std::string& text) { std::fputs(fmt::format("cdnasim: {}\n", text).c_str(), stderr); }

}  // namespace

const profiling::Session& Runtime::session() {
  if (session_) return *session_;
  // It stays empty if it cannot be read, and that error then goes to standard error.
  session_.emplace();
  session_ = profiling::current_session();
  if (session_->owner == getppid()) prctl(PR_SET_PDEATHSIG, SIGKILL);
  return *session_;
}

Gpu& Runtime::gpu() {
  if (gpu_) return *gpu_;
  const ProfileOptions& options = session().options;
  gpu_.emplace(options.gpu.empty() ? modules.usual_gpu() : options.gpu, options.settings);
  profiled_.emplace(*gpu_, session());
  return *gpu_;
}

profiling::ProfiledGpu& Runtime::profiled() {
  gpu();
  return *profiled_;
}

double Runtime::launch(const KernelCall& call, std::string_view code) {
  const std::string prefix = fmt::format("launch {}, {:.{}}: ", with_commas(profiled().launches() + 1),
                                         gpu().kernel(call.module, call.kernel)->name, kNameInProgress);
  const auto progress = [&](const Progress& state) {
    if (session().options.show_progress) progress_.show(state, prefix);
    // Without cdnasim, nobody would read the results.
    return session().owner == 0 || kill(session().owner, 0) == 0;
  };
  const auto [time_us, device_output] = profiled().launch(call, code, progress);
  progress_.erase();
  print(device_output);
  return time_us;
}

void Runtime::print(const std::string& device_output) {
  if (device_output.empty()) return;
  if (session().options.hold_device_output) return append(session(), {.kind = Kind::Output, .text = device_output});
  std::fwrite(device_output.data(), 1, device_output.size(), stdout);
}

void Runtime::tell(const std::string& text) {
  if (profiled().note(text)) complain(text);
}

void Runtime::end(Kind kind, const std::string& message) {
  progress_.erase();
  std::cout.flush();
  std::fflush(stdout);
  try {
    if (session().folder.empty()) complain("error: " + message);
    append(session(), {.kind = kind, .text = message});
  } catch (const InputError&) {
    complain("error: " + message);
  }
  _exit(kind == Kind::KernelFault ? kFaultStatus : kBadInputStatus);
}

void Runtime::guarded(const std::function<void()>& work) {
  const DefaultFloatingPoint floating_point;
  try {
    work();
  } catch (const KernelFault& fault) {
    print(fault.device_output);
    end(Kind::KernelFault, fault.what());
  } catch (const std::bad_alloc&) {
    end(Kind::BadInput, "the host has no more memory for the simulated device");
  } catch (const std::exception& error) {
    end(Kind::BadInput, error.what());
  }
}

int Runtime::hip_major() {
  static const int major = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&complain), &library);
    const std::string_view file = library.dli_fname;
    return file.ends_with(".5") ? 5 : file.ends_with(".7") ? 7 : 6;
  }();
  return major;
}

bool is_forked() { return the_runtime().is_forked(); }

Error& last_error() {
  thread_local Error error = Error::Success;
  return error;
}

Error call(const char* name, const std::function<void(Runtime&)>& body) {
  Runtime& runtime = the_runtime();
  if (runtime.is_forked()) {
    static bool told = false;
    if (!std::exchange(told, true))
      complain(
          fmt::format("{} fails: as with ROCm, a process cannot use HIP after its parent has; fork earlier", name));
    return last_error() = Error::NotInitialized;
  }
  const std::scoped_lock lock(runtime.mutex);
  Error error = Error::Success;
  runtime.guarded([&] {
    try {
      body(runtime);
    } catch (const Failure& failure) {
      error = failure.error;
      if (!failure.cause.empty()) runtime.tell(fmt::format("{} returns {}: {}.", name, name_of(error), failure.cause));
    }
  });
  if (error != Error::Success && error != Error::NotReady) last_error() = error;
  return error;
}

}  // namespace cdnasim::hip
