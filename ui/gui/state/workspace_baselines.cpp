// The workspace's part in comparing: which baseline is in force, and what it is called.
#include <algorithm>

#include <fmt/core.h>

#include "ui/gui/logic/words.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {
namespace {

std::string suggested_name(const Run& run) {
  std::vector<std::string> parts{run.title + (run.edited ? " (edited)" : "")};
  if (run.variant && !run.variant->source->request.gpu.empty()) parts.push_back(run.result.gpu);
  parts.insert(parts.end(), run.changes.begin(), run.changes.end());
  return joined(parts);
}

}  // namespace

const Run* Workspace::baseline() const {
  return baseline_ && !run_->preview && run_->replayed == baseline_->replayed ? baseline_.get() : nullptr;
}

std::string Workspace::name_of_baseline(const Run& baseline) const {
  const KeptBaseline* kept = baseline.variant ? baselines.find(baseline.variant->id) : nullptr;
  return kept != nullptr && !kept->name.empty() ? kept->name : suggested_name(baseline);
}

void Workspace::compare_with_baseline() {
  comparison_ = baseline() != nullptr ? compare(baseline_->result, run_->result) : Comparison{};
  differences_.assign(run_->program().instructions.size(), nullptr);
  for (const LineDifference& line : comparison_.lines) {
    if (line.b != kNoInstruction) differences_[line.b] = &line;
  }
}

void Workspace::keep_baseline(const std::shared_ptr<const Run>& run) {
  if (!run || run->preview || !run->variant) return;
  if (baselines.find(run->variant->id) == nullptr && !add_baseline({suggested_name(*run), *run->variant, run})) return;
  use_baseline(run->variant->id);
  notice = "The baseline is now " + name_of_baseline(*run) + ".";
}

void Workspace::open_baseline(const std::filesystem::path& input) {
  Source source{machine_options};
  source.request.input = with_saved_launch(input);
  const Variant variant{.source = std::make_shared<const Source>(std::move(source)), .id = new_variant_id()};
  if (add_baseline({title_of(input), variant})) use_baseline(variant.id);
}

bool Workspace::add_baseline(KeptBaseline baseline) try {
  baselines.add(std::move(baseline));
  return true;
} catch (const InputError& error) {
  session.set_error(error.what());
  return false;
}

void Workspace::use_baseline(std::uint64_t id) {
  const KeptBaseline* kept = baselines.find(id);
  if (kept != nullptr && !kept->run && !baselines.worker().status().busy) baselines.load();
  wanted_baseline_ = {id};
  if (kept == nullptr) session.set_baseline(nullptr);
  take_wanted_baseline();
}

void Workspace::take_wanted_baseline() {
  const KeptBaseline* kept = baselines.find(wanted_baseline_.id);
  if (kept == nullptr || (!kept->run && kept->error.empty())) return;
  if (kept->run) {
    session.set_baseline(kept->run, wanted_baseline_.chosen);
    const Result& result = kept->run->result;
    if (kept->saved_us > 0 &&
        time_change(NoisyTime{kept->saved_us}, NoisyTime{result.time_us, result.noise}).verdict != TimeVerdict::Same) {
      session.set_error(fmt::format(
          "The baseline took {} when it was saved, and takes {} now. Its launch, its machine or cdnasim has changed.",
          time_text(kept->saved_us), time_text(result.time_us)));
    }
  } else {
    session.set_error("The baseline cannot be opened: " + kept->error);
  }
  keeps_range_ = wanted_baseline_.range && kept->run;
  range = wanted_baseline_.range.value_or(range);
  if (kept->name.empty()) baselines.remove(wanted_baseline_.id);
  wanted_baseline_ = {};
}

}  // namespace cdnasim::gui
