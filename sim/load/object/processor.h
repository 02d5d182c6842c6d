// Matches the GPU that a file was built for with the one that the user asks for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/machine/basics.h"
#include "sim/bundle/code_choice.h"

namespace cdnasim::load {

/// The target that runs code built for `processor`: `wanted` if it can, and without `wanted` any that can.
std::optional<Target> target_running(std::string_view processor, std::optional<Target> wanted);

/// Why code for `processors`, a list for people, is no use.
std::string wrong_gpu(std::string_view processors, std::optional<Target> wanted);

}  // namespace cdnasim::load
