#include "sim/tools/schedule/generate/schedule_comments.h"

#include <algorithm>
#include <set>
#include <span>

#include "sim/tools/schedule/python/lexer.h"

namespace cdnasim {
namespace {

using python::LogicalLine;

constexpr std::string_view kPrintedNames[] = {"syncCode", "optSchedule", "numMfma",  "nglshift",
                                              "nllshift", "mfmaReorder", "snopCode", "opt1"};

int last_line_of(const LogicalLine& line) { return line.tokens.back().line; }

/// The statement that holds line `number` of the text, or else the next one.
auto statement_at(std::span<const LogicalLine> lines, int number) {
  return std::ranges::lower_bound(lines, number, {}, last_line_of);
}

/// The statements around line `number` that are indented at least as far as it is.
std::span<const LogicalLine> block_around(std::span<const LogicalLine> lines, int number) {
  auto first = statement_at(lines, number), end = first;
  if (first == lines.end()) return lines;
  const int indent = first->indent;
  while (first != lines.begin() && (first - 1)->indent >= indent) --first;
  while (end != lines.end() && end->indent >= indent) ++end;
  return {first, end};
}

Remarks* remarks_on(const LogicalLine& statement, int number, const std::set<int>& entries,
                    ScheduleComments& comments) {
  const auto after = entries.upper_bound(number);
  if (after != entries.begin() && *std::prev(after) >= statement.number()) return &comments.entries[*std::prev(after)];
  const std::string name = statement.starts_with("syncTable") ? "syncCode" : statement.tokens.front().text;
  return std::ranges::count(kPrintedNames, name) > 0 ? &comments.statements[name] : nullptr;
}

}  // namespace

ScheduleComments comments_of(const Schedule& schedule) {
  if (!schedule.text || schedule.streams.empty()) return {};
  std::vector<python::Comment> found;
  const std::vector<LogicalLine> lines = python::split_lines(*schedule.text, &found);
  std::set<int> entries;
  for (const StreamPlan& plan : schedule.streams) entries.insert(plan.line);
  const std::span<const LogicalLine> block = block_around(lines, *entries.rbegin());
  for (const SyncOp& sync : schedule.sync) entries.insert(sync.line);
  const int block_starts_after = &block.front() == lines.data() ? 0 : last_line_of(*(&block.front() - 1));
  const bool block_ends_text = &block.back() == &lines.back();

  ScheduleComments comments;
  for (const python::Comment& comment : found) {
    const bool opens = comment.line < lines.front().number();
    const auto statement = statement_at(block, comment.line);
    const bool inside = comment.line > block_starts_after && (statement != block.end() || block_ends_text);
    if (comment.text.starts_with(kOptionsComment) || !(opens || inside)) continue;
    Remarks* remarks = nullptr;
    int about = comment.line;
    if (!opens && statement != block.end()) {
      about = std::ranges::lower_bound(statement->tokens, comment.line, {}, &python::Token::line)->line;
      remarks = remarks_on(*statement, about, entries, comments);
    }
    (remarks == nullptr      ? comments.opening
     : about == comment.line ? remarks->beside
                             : remarks->above)
        .push_back(comment.text);
  }
  return comments;
}

}  // namespace cdnasim
