// The workspace's part in being saved and opened again.
#include <algorithm>

#include "sim/launch/launch_text.h"
#include "sim/support/text.h"
#include "ui/gui/state/workspace_file.h"

namespace cdnasim::gui {
namespace {

/// These belong to the desktop, and not to the work.
bool is_about_window(std::string_view name) { return name == "width" || name == "height" || name == "zoom"; }

/// What the command line said has to hold without it.
void spell_out_options(Variant& variant, const RunOptions& options) {
  Source source = *variant.source;
  const RunOptions in_force = options_for(source, options);
  source.samples = in_force.engine.allow_sampling;
  source.values = in_force.values;
  for (int position = 0; std::string& argument : source.request.arguments) {
    if (contains(argument, "file")) argument = argument_text(parse_argument(argument, position), "/");
    ++position;
  }
  variant.source = std::make_shared<const Source>(std::move(source));
}

/// A baseline is there to outlast changes to the source.
void freeze(KeptBaseline& kept) {
  if (!kept.run) return;
  kept.saved_us = kept.run->result.time_us;
  Variant& variant = kept.variant;
  if (variant.listing || variant.schedule) return;
  variant.frozen = true;
  variant.schedule = kept.run->schedule;
  if (kept.run->prepared) variant.listing = std::make_shared<const Listing>(kept.run->prepared->program);
}

}  // namespace

SavedWorkspace Workspace::snapshot() const {
  SavedWorkspace saved{.baselines = baselines.all(),
                       .validation = validation,
                       .place = here(),
                       .trail = trail_,
                       .measured = measured,
                       .bookmarks = bookmarks,
                       .pages = pages_};
  const std::vector<Session::Step>& steps = session.steps();
  const int first = std::max<int>(session.position() + 1 - SavedWorkspace::kMostSteps, 0);
  saved.steps.assign(steps.begin() + first, steps.begin() + session.position());
  std::erase_if(saved.steps, [](const Session::Step& step) { return !step.variant.changed_file.empty(); });
  saved.steps.push_back(steps[session.position()]);
  if (session.newest_edit().id != session.variant().id) saved.steps.push_back({session.newest_edit()});
  saved.position = static_cast<int>(saved.steps.size()) - 1;

  if (const auto in_force = session.baseline(); in_force && in_force->variant) {
    saved.baseline = in_force->variant->id;
    saved.baseline_is_chosen = steps[session.position()].baseline_is_chosen;
    if (baselines.find(saved.baseline) == nullptr)
      saved.baselines.push_back({.variant = *in_force->variant, .run = in_force});
  }
  for (Session::Step& step : saved.steps) spell_out_options(step.variant, session.options());
  for (KeptBaseline& kept : saved.baselines) {
    freeze(kept);
    spell_out_options(kept.variant, session.options());
  }
  for (const auto& [name, number] : preferences.numbers) {
    if (!is_about_window(name)) saved.panes[name] = number;
  }
  return saved;
}

void Workspace::open_saved(const std::filesystem::path& file) try {
  restoring_ = std::make_shared<const SavedWorkspace>(read_workspace(file));
  loader_.drop();
  may_ask_ = false;
  session.restore(restoring_->steps, restoring_->position);
} catch (const InputError& error) {
  session.set_error(error.what());
}

// Only once its input has run, so that a workspace which does not open replaces nothing.
void Workspace::finish_restoring() {
  const auto saved = std::exchange(restoring_, nullptr);
  if (session.variant().id != saved->steps[saved->position].variant.id) return;
  just_restored_ = true;
  launches = nullptr;
  validation = saved->validation;
  measured = saved->measured;
  // What was kept before may be saved nowhere, so it stays unless the workspace has its like.
  for (Bookmark& mine : std::exchange(bookmarks, saved->bookmarks)) {
    if (std::ranges::count(saved->bookmarks, mine.name, &Bookmark::name) == 0) bookmarks.push_back(std::move(mine));
  }
  for (auto& [name, number] : pages_) number = 0;
  for (const auto& [name, number] : saved->pages) pages_[name] = number;
  for (const auto& [name, number] : saved->panes) {
    if (!is_about_window(name)) preferences.numbers[name] = number;
  }
  const std::vector<KeptBaseline> earlier = baselines.all();
  baselines.clear();
  for (const KeptBaseline& kept : saved->baselines) add_baseline(kept);
  for (const KeptBaseline& mine : earlier) {
    const auto is_like = [&](const KeptBaseline& kept) {
      return kept.name == mine.name && kept.saved_us == (mine.run ? mine.run->result.time_us : mine.saved_us);
    };
    if (!mine.name.empty() && std::ranges::none_of(saved->baselines, is_like)) add_baseline(mine);
  }
  wanted_baseline_ = {saved->baseline, saved->baseline_is_chosen, saved->place.range};
  trail_ = saved->trail;
  left_.reset();
  visit(saved->place);
}

}  // namespace cdnasim::gui
