#include "sim/launch/pointers.h"

#include <set>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

std::vector<const BufferSpec*> all_buffers(const Launch& launch) {
  std::vector<const BufferSpec*> buffers;
  for (const LaunchArgument& argument : launch.arguments) {
    if (argument.buffer) buffers.push_back(&*argument.buffer);
  }
  for (const auto* list : {&launch.buffers, &launch.variables}) {
    for (const BufferSpec& buffer : *list) buffers.push_back(&buffer);
  }
  return buffers;
}

void check_pointers(const Launch& launch) {
  const auto error = [&](int line, const std::string& cause) {
    return line > 0 && !launch.file.empty() ? InputError(launch.file, line, cause) : InputError(cause);
  };
  const std::vector<const BufferSpec*> buffers = all_buffers(launch);
  std::set<std::string> names;
  for (const BufferSpec* buffer : buffers) {
    if (!buffer->name.empty() && !names.insert(buffer->name).second)
      throw error(buffer->line, fmt::format("two buffers have the name '{}'", buffer->name));
  }
  const auto check = [&](const Pointer& pointer, int line) {
    if (pointer.target.empty() || names.contains(pointer.target)) return;
    throw error(line, fmt::format("no buffer or variable of the launch has the name '{}'{}", pointer.target,
                                  suggestion(pointer.target, {names.begin(), names.end()})));
  };
  for (const LaunchArgument& argument : launch.arguments) check(argument.pointer, argument.line);
  for (const BufferSpec* buffer : buffers) {
    for (const auto& [at, pointer] : buffer->pointers) check(pointer, buffer->line);
  }
}

}  // namespace cdnasim
