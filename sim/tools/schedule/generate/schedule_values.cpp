#include "sim/tools/schedule/generate/schedule_values.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

using python::Error;
using python::Value;

constexpr std::size_t kShortIncrement = 6;

const Value* field(const python::Variables& fields, const std::string& name) {
  const auto found = fields.find(name);
  return found == fields.end() || found->second.kind == Value::Kind::None ? nullptr : &found->second;
}

int number(const python::Variables& fields, const std::string& name, int absent) {
  const Value* value = field(fields, name);
  return value != nullptr ? value->as_int(name) : absent;
}

std::vector<std::vector<int>> lists_of(const Value& key, const Value& value) {
  const python::Values& items = value.as_list(key.text, key.line);
  if (items.empty() || items.front().kind != Value::Kind::List) return {value.as_ints(key.text, key.line)};
  std::vector<std::vector<int>> lists;
  for (const Value& list : items) lists.push_back(list.as_ints(key.text, key.line));
  return lists;
}

[[noreturn]] void refuse_other_stream(const Schedule& schedule, const Value& key) {
  const std::string& name = key.text;
  if (name.starts_with("LR") && name.size() == 4 && (name[3] == '1' || name[3] == '2')) {
    throw Error{key.line, name + " is not supported: beside LR*0 there may be LR*1 or LR*3, not both"};
  }
  std::vector<std::string> names;
  names.reserve(kStreams);
  for (int stream = 0; stream < kStreams; ++stream) names.emplace_back(schedule.name_of(static_cast<Stream>(stream)));
  throw Error{key.line, fmt::format("'{}' is not a stream{}", name, suggestion(name, names))};
}

void read_streams(const Value& table, Schedule& schedule) {
  if (table.kind != Value::Kind::Dict) throw Error{table.line, "optSchedule must be a dict"};
  schedule.shape.quadrants = table.find("LRA3") != nullptr || table.find("LRB3") != nullptr;
  for (std::size_t i = 0; i < table.items->size(); i += 2) {
    const Value& key = (*table.items)[i];
    StreamPlan plan{.stream = Stream::Mfma, .lists = lists_of(key, *table.find(key)), .line = key.line};
    for (int stream = 0; stream < kStreams; ++stream) {
      if (schedule.name_of(static_cast<Stream>(stream)) == key.text) plan.stream = static_cast<Stream>(stream);
    }
    if (plan.stream == Stream::Mfma) {
      const bool idle = key.text.starts_with("Pack") && std::ranges::all_of(plan.lists, &std::vector<int>::empty);
      if (!idle) refuse_other_stream(schedule, key);
    } else {
      schedule.code_paths = std::max(schedule.code_paths, static_cast<int>(plan.lists.size()));
      schedule.streams.push_back(std::move(plan));
    }
  }
}

/// Sets those of TensileLite's parameters that the lists give away. validate() reports lists that fit no setting.
void infer_kernel(Schedule& schedule) {
  LoopShape& shape = schedule.shape;
  const auto list = [&](Stream family, Side side) {
    const StreamPlan* plan = schedule.find(of_side(family, side));
    return plan == nullptr ? std::vector<int>{} : plan->lists.front();
  };
  const auto either = [&](const auto& holds) { return std::ranges::any_of(kSides, holds); };
  shape.shadow_limit = either([&](Side side) { return list(Stream::GrIncA, side).size() != kShortIncrement; });
  shape.direct_to_lds = !either([&](Side side) { return !list(Stream::LwA, side).empty(); });
  shape.transposed_reads = !either([&](Side side) { return !list(Stream::PackA0, side).empty(); });
  for (const Side side : kSides) {
    const std::vector<int> packs = list(Stream::PackA1, side), reads = list(Stream::LrA1, side);
    if (!packs.empty() && !reads.empty()) shape.packs_ahead = std::ranges::max(packs) >= reads.front();
    if (shape.read_kind(side) != ReadKind::AcrossK) continue;
    for (int width = 16 / shape.element_bytes(); width > 1; width /= 2) {
      if (std::ssize(reads) * width == 4 * shape.fragments(side) && shape.tiles(side) % width == 0)
        shape.vector_width[side] = width;
    }
  }
  if (std::ssize(list(Stream::PackA0, kSideA)) >= kSplitBySubtraction * shape.fragments(kSideA) / 2)
    shape.split_packs = kSplitBySubtraction;
}

SyncOp sync_of(const Value& entry, int list_line) {
  if (!entry.is_object("SWaitCnt") && !entry.is_object("SBarrier")) {
    throw Error{entry.line > 0 ? entry.line : list_line, "an entry of syncCode must be an SWaitCnt or an SBarrier"};
  }
  SyncOp sync{.barrier = entry.is_object("SBarrier"), .comment = entry.find("comment")->text, .line = entry.line};
  if (sync.barrier) return sync;
  const auto count = [&](const char* name) { return entry.find(name)->as_int(name, entry.line); };
  for (const char* name : {"vscnt", "kmcnt"}) {
    if (count(name) != kNoCondition) throw Error{entry.line, fmt::format("a {} other than -1 is not supported", name)};
  }
  sync.dscnt = count("dscnt");
  sync.vlcnt = count("vlcnt");
  return sync;
}

void read_codes(const python::Variables& fields, Schedule& schedule) {
  const Value* code = field(fields, "syncCode");
  if (const Value* table = field(fields, "syncTable"); table != nullptr && (code == nullptr || !code->truth())) {
    const python::Values& entries = table->as_list("syncTable");
    for (std::size_t i = 1; i < entries.size(); i += 2) schedule.sync.push_back(sync_of(entries[i], table->line));
  } else if (code != nullptr) {
    for (const Value& entry : code->as_list("syncCode")) schedule.sync.push_back(sync_of(entry, code->line));
  }
  if (const Value* nops = field(fields, "snopCode")) {
    for (const Value& entry : nops->as_list("snopCode")) {
      if (!entry.is_object("SNop")) throw Error{nops->line, "an entry of snopCode must be an SNop"};
      schedule.nops.push_back(entry.find("waitState")->as_int("waitState", entry.line));
    }
  }
}

}  // namespace

Schedule schedule_from(const python::Variables& fields, const LoopShape& shape) {
  Schedule schedule{.shape = shape};
  const Value& table = fields.at("optSchedule");
  read_streams(table, schedule);
  infer_kernel(schedule);
  read_codes(fields, schedule);
  schedule.code_paths = number(fields, "numCodePaths", schedule.code_paths);
  if (schedule.code_paths != 1 && schedule.code_paths != 2 && schedule.code_paths != 4) {
    const Value* given = field(fields, "numCodePaths");
    throw Error{given != nullptr ? given->line : table.line,
                fmt::format("{} code paths are not supported, only 1, 2 and 4", schedule.code_paths)};
  }
  if (const int mfmas = number(fields, "numMfma", shape.mfmas()); mfmas != shape.mfmas()) {
    throw Error{fields.at("numMfma").line,
                fmt::format("numMfma is {}, expected {} for tile {}", mfmas, shape.mfmas(), shape.tile.text())};
  }
  schedule.ngl_shift = number(fields, "nglshift", shape.loads());
  schedule.nll_shift = number(fields, "nllshift", shape.loads());
  if (std::min(schedule.ngl_shift, schedule.nll_shift) < 0) {
    throw Error{fields.at(schedule.ngl_shift < 0 ? "nglshift" : "nllshift").line, "a shift must not be negative"};
  }
  schedule.nll_zero_dscnt = field(fields, "nllZeroDscnt") != nullptr && fields.at("nllZeroDscnt").truth();
  if (const Value* order = field(fields, "mfmaReorder")) schedule.mfma_order = order->as_ints("mfmaReorder");
  return schedule;
}

}  // namespace cdnasim
