#include "sim/tools/check/wait_edit.h"

#include <fmt/core.h>

namespace cdnasim::check {

CodeEdit recounted(const Program& program, InstructionIndex wait, std::string_view counter, std::optional<int> count) {
  std::string counts = count ? fmt::format(" {}({})", counter, *count) : "";
  for (const Modifier& other : program.instructions[wait].modifiers) {
    if (other.name != counter) counts += fmt::format(" {}({})", other.name, other.value);
  }
  CodeEdit edit{.at = wait, .replaces = true};
  if (!counts.empty()) edit.lines = {"s_waitcnt" + counts};
  return edit;
}

}  // namespace cdnasim::check
