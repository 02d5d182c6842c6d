#include "sim/load/object/processor.h"

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim::load {

std::string processor_in(std::string_view target_id) {
  const std::size_t start = target_id.find("gfx");
  if (start == std::string_view::npos) return {};
  target_id.remove_prefix(start);
  return std::string(target_id.substr(0, target_id.find_first_of(":+\"' \t")));
}

std::optional<Target> target_running(std::string_view processor, std::optional<Target> wanted) {
  if (processor == "gfx9-4-generic") return wanted.value_or(kDefaultTarget);
  const std::optional<Target> target = target_named(processor);
  return !wanted || wanted == target ? target : std::nullopt;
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
