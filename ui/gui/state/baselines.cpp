#include "ui/gui/state/baselines.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/support/text.h"
#include "ui/gui/state/review.h"

namespace cdnasim::gui {
namespace {

std::uint64_t id_of_kept(const KeptBaseline& kept) { return kept.variant.id; }

}  // namespace

const KeptBaseline* Baselines::find(std::uint64_t id) const {
  const auto found = std::ranges::find(kept_, id, id_of_kept);
  return found != kept_.end() ? &*found : nullptr;
}

KeptBaseline* Baselines::entry(std::uint64_t id) { return const_cast<KeptBaseline*>(find(id)); }

void Baselines::add(KeptBaseline baseline) {
  const std::string name = std::exchange(baseline.name, {});
  if (kept_.size() >= kMost && !name.empty())
    throw InputError(fmt::format("{} baselines are the limit; remove one in the compare view", kMost));
  kept_.push_back(std::move(baseline));
  rename(kept_.back().variant.id, name);
  if (!kept_.back().run) load();
}

void Baselines::rename(std::uint64_t id, std::string name) {
  KeptBaseline* kept = entry(id);
  name = trim(name);
  if (kept == nullptr || name.empty() || kept->name == name) return;
  std::string free = name;
  for (int number = 2; std::ranges::count(kept_, free, &KeptBaseline::name) > 0; ++number)
    free = fmt::format("{} ({})", name, number);
  kept->name = free;
}

void Baselines::remove(std::uint64_t id) {
  std::erase_if(kept_, [&](const KeptBaseline& kept) { return kept.variant.id == id; });
}

void Baselines::clear() {
  worker_.cancel();
  kept_.clear();
}

void Baselines::load() {
  std::vector<Variant> variants;
  for (KeptBaseline& kept : kept_) {
    kept.error.clear();
    if (!kept.run) variants.push_back(kept.variant);
  }
  const auto task = [this, variants, options = options_](const Worker::Context& context) {
    for (const Variant& variant : variants) {
      const auto settle = [&](const std::shared_ptr<Run>& run, const std::string& error) {
        context.post([this, id = variant.id, run, error] {
          if (KeptBaseline* kept = entry(id))
            *kept = {kept->name, kept->variant, run ? run : kept->run, error, kept->saved_us};
        });
      };
      try {
        const auto run = run_variant({variant, options}, context, [&](const auto& made) { settle(made, {}); });
        review(run, options, context);
      } catch (const Cancelled&) {
        throw;
      } catch (const std::runtime_error& error) {
        settle(nullptr, error.what());
      }
    }
  };
  worker_.start(task, [](const std::string&) {});
}

}  // namespace cdnasim::gui
