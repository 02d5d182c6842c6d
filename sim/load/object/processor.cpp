#include "sim/load/object/processor.h"

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim::load {

std::optional<Target> target_running(std::string_view processor, std::optional<Target> wanted) {
  if (const Target first = wanted.value_or(kDefaultTarget); runs_on(processor, name_of(first))) return first;
  return wanted ? std::nullopt : target_named(processor);
}

std::string wrong_gpu(std::string_view processors, std::optional<Target> wanted) {
  for (const Target other : all_targets()) {
    if (!wanted || !contains(processors, name_of(other))) continue;
    return fmt::format("the code is for {}, but the GPU is a {}; use --gpu {}, or build it for {}", processors,
                       name_of(*wanted), traits_of(other).product, name_of(*wanted));
  }
  if (contains(processors, "gfx940") || contains(processors, "gfx941")) {
    return fmt::format("the code is for {}, an early MI300 that LLVM has dropped; build it for {}", processors,
                       name_of(kDefaultTarget));
  }
  return fmt::format("the code is for {}, another GPU family; only {} are modelled", processors, target_list("and"));
}

}  // namespace cdnasim::load
