#include "ui/gui/logic/listing.h"

#include <algorithm>
#include <deque>
#include <map>

#include <zlib.h>

#include "sim/support/text.h"

namespace cdnasim::gui {
namespace {

std::uint32_t checksum_of(const Program& program) {
  uLong sum = 0;
  for (const Instruction& instruction : program.instructions)
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(instruction.text.data()), instruction.text.size());
  return sum;
}

}  // namespace

Listing::Listing(std::shared_ptr<const Program> original)
    : original_(std::move(original)), checksum_(checksum_of(*original_)) {
  for (const std::string_view text : split(original_->listing, '\n')) lines_.push_back({std::string(text)});
  for (InstructionIndex index = original_->instructions.size(); index-- > 0;) {
    if (const int number = original_->instructions[index].line; has_line(number)) lines_[number - 1].origin = index;
  }
}

bool Listing::began_as(const Program& program) const { return checksum_of(program) == checksum_; }

std::string_view Listing::line(int number) const { return trim(lines_[number - 1].text); }

std::string Listing::text() const {
  std::string text;
  for (const Line& line : lines_) text.append(line.text).push_back('\n');
  if (!text.empty()) text.pop_back();
  return text;
}

int Listing::neighbour(int number, int direction) const {
  for (number += direction; has_line(number); number += direction) {
    if (lines_[number - 1].origin != kNoInstruction) return number;
  }
  return 0;
}

void Listing::replace(int number, std::string_view text) {
  std::string& line = lines_[number - 1].text;
  line = line.substr(0, line.find_first_not_of(" \t")).append(trim(text));
}

void Listing::insert_after(int number, std::string_view text) {
  lines_.insert(lines_.begin() + number, Line(lines_[number - 1]));
  replace(number + 1, text);
}

void Listing::erase(int number) { lines_.erase(lines_.begin() + number - 1); }

void Listing::move(int from, int to) {
  Line line = std::move(lines_[from - 1]);
  erase(from);
  lines_.insert(lines_.begin() + to - 1, std::move(line));
}

int Listing::rewrite(std::string_view text, int number) {
  std::map<std::string_view, std::deque<int>> places;
  for (int old = 1; has_line(old); ++old) places[line(old)].push_back(old);
  std::vector<Line> lines;
  int moved_to = number;
  for (const std::string_view one : split(text, '\n')) {
    std::deque<int>& same = places[trim(one)];
    const InstructionIndex before = lines.empty() ? kNoInstruction : lines.back().origin;
    lines.push_back({std::string(one), same.empty() ? before : lines_[same.front() - 1].origin});
    if (same.empty()) continue;
    if (same.front() == number) moved_to = static_cast<int>(lines.size());
    same.pop_front();
  }
  lines_ = std::move(lines);
  return moved_to;
}

int Listing::apply(int number, const CodeEdit& edit) {
  const std::string text(line(number));
  if (const std::size_t end = text.find_first_of(": \t"); end != std::string::npos && text[end] == ':') {
    replace(number, "");
    insert_after(number, text.substr(end + 1));
    lines_[number++ - 1] = {text.substr(0, end + 1)};
  }
  for (const std::string& added : edit.lines) {
    insert_after(number, std::string(line(number)));
    replace(number++, added);
  }
  if (edit.replaces) erase(number);
  return number - static_cast<int>(edit.lines.size());
}

void Listing::restore_sources(Program& edited, const Program& original) const {
  edited.file = original.file;
  edited.listing_is_input = original.listing_is_input;
  edited.assumptions = original.assumptions;
  if (!began_as(original)) {
    edited.assumptions.emplace_back("The code has changed since the workspace was saved, and the old assembly runs.");
    return;
  }
  edited.source_files = original.source_files;
  edited.inline_stacks = original.inline_stacks;
  for (Instruction& instruction : edited.instructions) {
    const InstructionIndex origin = has_line(instruction.line) ? lines_[instruction.line - 1].origin : kNoInstruction;
    instruction.source =
        origin < original.instructions.size() ? original.instructions[origin].source : SourceLocation{};
  }
}

bool has_own_line(const Program& program, InstructionIndex index) {
  return std::ranges::count(program.instructions, program.instructions[index].line, &Instruction::line) == 1;
}

InstructionIndex instruction_on_line(const Program& program, int line) {
  const auto found = std::ranges::find_if(program.instructions, [&](const Instruction& i) { return i.line >= line; });
  return std::min(found - program.instructions.begin(), std::ssize(program.instructions) - 1);
}

}  // namespace cdnasim::gui
