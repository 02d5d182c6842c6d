#include "sim/tools/compare/compared_result.h"

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/tools/replay/replay.h"

namespace cdnasim {

Result compared_result(const Request& request, RunOptions options) {
  if (!is_trace(request.input)) {
    options.save = false;
    return simulate(prepare(request), options);
  }
  if (!request.settings.empty() || !request.what_ifs.empty()) {
    throw InputError(request.input, 0,
                     "a trace is compared as it was recorded; to change its machine, compare the file that "
                     "`cdnasim replay --trace` saves");
  }
  if (is_saved_trace(request.input)) return load_trace(request.input);
  const auto target = request.gpu.empty() ? std::nullopt : std::optional(load_machine(request.gpu).target);
  return read_thread_trace(request.input, target).measured;
}

}  // namespace cdnasim
