#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "sim/tools/schedule/generate/schedule_comments.h"
#include "sim/tools/schedule/generate/schedule_text.h"

namespace cdnasim {
namespace {

std::string quoted_comment(std::string_view comment) {
  std::string text = "\"";
  for (const char letter : comment) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return text + '"';
}

std::string code_of(const SyncOp& sync) {
  if (sync.barrier) return fmt::format("SBarrier(comment={})", quoted_comment(sync.comment));
  return fmt::format("SWaitCnt(dscnt={}, vlcnt={}, vscnt=-1, comment={})", sync.dscnt, sync.vlcnt,
                     quoted_comment(sync.comment));
}

std::string lists_of(const StreamPlan& plan) {
  const bool shared = std::ranges::count(plan.lists, plan.lists.front()) == std::ssize(plan.lists);
  std::vector<std::string> lists;
  for (const std::vector<int>& list : std::span(plan.lists).first(shared ? 1 : plan.lists.size())) {
    lists.push_back(fmt::format("[{}]", fmt::join(list, ", ")));
  }
  return fmt::format("[{}]", fmt::join(lists, ",\n               "));
}

/// `code` and a newline, with the remarks on `key`. They are used up, since two entries may come from one line.
template <class Key>
std::string remarked(std::map<Key, Remarks>& all, const std::type_identity_t<Key>& key, std::string_view indent,
                     std::string_view code) {
  const auto taken = all.extract(key);
  const Remarks remarks = taken.empty() ? Remarks{} : taken.mapped();
  std::string text;
  for (const std::string& comment : remarks.above) text += fmt::format("{}{}\n", indent, comment);
  text.append(indent).append(code);
  for (const std::string& comment : remarks.beside) text += "  " + comment;
  return text + '\n';
}

std::string assignments(const Schedule& schedule, ScheduleComments& comments) {
  std::string text;
  const auto statement = [&](const std::string& name, const std::string& code) {
    text += remarked(comments.statements, name, "", code);
  };
  const auto assign = [&](const std::string& name, const auto& value) {
    statement(name, fmt::format("{} = {}", name, value));
  };
  const auto entry = [&](int line, const std::string& code) { text += remarked(comments.entries, line, "    ", code); };

  // A table keeps each wait beside its index, but holds the indices of one path only.
  const StreamPlan* sync = schedule.find(Stream::Sync);
  const bool table = sync != nullptr && sync->lists.size() == 1;
  statement("syncCode", table ? "syncTable = [" : "syncCode = [");
  for (std::size_t i = 0; i < schedule.sync.size(); ++i) {
    const std::string index = table ? fmt::format("{:>3}, ", sync->lists[0][i]) : "";
    entry(schedule.sync[i].line, fmt::format("{}{},", index, code_of(schedule.sync[i])));
  }
  text += table ? "]\nsyncCode = syncTable[1::2]\n" : "]\n";

  assign("optSchedule", "{");
  for (const StreamPlan& plan : schedule.streams) {
    entry(plan.line, fmt::format("{:<10}{},", fmt::format("'{}':", schedule.name_of(plan.stream)),
                                 table && &plan == sync ? "[syncTable[::2]]" : lists_of(plan)));
  }
  text += "}\n";
  assign("numMfma", schedule.shape.mfmas());
  assign("nglshift", schedule.ngl_shift);
  assign("nllshift", schedule.nll_shift);

  std::string extras = schedule.nll_zero_dscnt ? ", nllZeroDscnt=True" : "";
  if (!schedule.mfma_order.empty()) {
    assign("mfmaReorder", fmt::format("[{}]", fmt::join(schedule.mfma_order, ", ")));
    extras += ", mfmaReorder=mfmaReorder";
  }
  if (!schedule.nops.empty()) {
    assign("snopCode", fmt::format("[SNop({})]", fmt::join(schedule.nops, "), SNop(")));
    extras += ", snopCode=snopCode";
  }
  assign("opt1", fmt::format("ScheduleInfo({}, numMfma, optSchedule, syncCode, nglshift, nllshift{})",
                             schedule.code_paths, extras));
  return text;
}

std::string printed(const Schedule& schedule, ScheduleComments comments) {
  const std::string body = assignments(schedule, comments);
  for (const auto& [name, unprinted] : comments.statements) {
    std::ranges::copy(unprinted.above, std::back_inserter(comments.opening));
    std::ranges::copy(unprinted.beside, std::back_inserter(comments.opening));
  }
  std::string text;
  for (const std::string& comment : comments.opening) text += comment + '\n';
  const LoopShape& shape = schedule.shape;
  text += fmt::format("{}--tile {} --layout {} --dtype {} --buffers {} --wave-group {}x{}", kOptionsComment,
                      shape.tile.text(), shape.layout, shape.dtype, shape.buffers, shape.waves[0], shape.waves[1]);
  text +=
      fmt::format(" --vector-widths {},{}{}\n", shape.load_bytes[kSideA] / shape.element_bytes(),
                  shape.load_bytes[kSideB] / shape.element_bytes(), shape.mfma_edge == 32 ? " --mfma 32x32x16" : "");
  if (shape.swap_global_reads) text += "kernel[\"SwapGlobalReadOrder\"] = True\n";
  return text + body;
}

}  // namespace

std::string print_schedule(const Schedule& schedule) { return printed(schedule, {}); }

std::string print_commented_schedule(const Schedule& schedule) { return printed(schedule, comments_of(schedule)); }

}  // namespace cdnasim
