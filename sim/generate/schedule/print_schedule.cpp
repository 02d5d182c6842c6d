#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "sim/generate/schedule/schedule_text.h"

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

}  // namespace

std::string print_schedule(const Schedule& schedule) {
  const LoopShape& shape = schedule.shape;
  std::string text =
      fmt::format("# cdnasim schedule --tile {} --layout {} --dtype {} --buffers {} --wave-group {}x{}",
                  shape.tile.text(), shape.layout, shape.dtype, shape.buffers, shape.waves[0], shape.waves[1]);
  text += fmt::format(" --vector-widths {},{}\n", shape.load_bytes[kSideA] / 2, shape.load_bytes[kSideB] / 2);
  if (shape.swap_global_reads) text += "kernel[\"SwapGlobalReadOrder\"] = True\n";

  // A table keeps each wait beside its index, but holds the indices of one path only.
  const StreamPlan* sync = schedule.find(Stream::Sync);
  const bool table = sync != nullptr && sync->lists.size() == 1;
  text += table ? "syncTable = [\n" : "syncCode = [\n";
  for (std::size_t entry = 0; entry < schedule.sync.size(); ++entry) {
    const std::string index = table ? fmt::format("{:>3}, ", sync->lists[0][entry]) : "";
    text += fmt::format("    {}{},\n", index, code_of(schedule.sync[entry]));
  }
  text += table ? "]\nsyncCode = syncTable[1::2]\n" : "]\n";

  text += "optSchedule = {\n";
  for (const StreamPlan& plan : schedule.streams) {
    text += fmt::format("    {:<10}{},\n", fmt::format("'{}':", schedule.name_of(plan.stream)),
                        table && &plan == sync ? "[syncTable[::2]]" : lists_of(plan));
  }
  text += fmt::format("}}\nnumMfma = {}\nnglshift = {}\nnllshift = {}\n", shape.mfmas(), schedule.ngl_shift,
                      schedule.nll_shift);

  std::string extras = schedule.nll_zero_dscnt ? ", nllZeroDscnt=True" : "";
  if (!schedule.mfma_order.empty()) {
    text += fmt::format("mfmaReorder = [{}]\n", fmt::join(schedule.mfma_order, ", "));
    extras += ", mfmaReorder=mfmaReorder";
  }
  if (!schedule.nops.empty()) {
    text += fmt::format("snopCode = [SNop({})]\n", fmt::join(schedule.nops, "), SNop("));
    extras += ", snopCode=snopCode";
  }
  return text + fmt::format("opt1 = ScheduleInfo({}, numMfma, optSchedule, syncCode, nglshift, nllshift{})\n",
                            schedule.code_paths, extras);
}

}  // namespace cdnasim
