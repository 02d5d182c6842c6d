#pragma once

#include <string>

#include "sim/support/installation.h"
#include "sim/support/process.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {

/// Runs `script` in `folder` with cdnasim on the path, and with no signal ignored, whatever started the tests.
inline ProcessOutput shell(const std::filesystem::path& folder, const std::string& script) {
  return run_process({"env", "--default-signal", "bash", "-c", "PATH=$1:$PATH; cd \"$2\" || exit; " + script, "bash",
                      program_folder(), folder});
}

}  // namespace cdnasim::testing
