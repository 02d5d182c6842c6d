// The results that the user has put by under a name, to compare with.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ui/gui/state/variant.h"

namespace cdnasim::gui {

struct KeptBaseline {
  std::string name;  ///< Empty for one that is only being brought back for a saved workspace.
  Variant variant;
  std::shared_ptr<const Run> run;  ///< Null until it has been simulated.
  std::string error;
  double saved_us = 0;  ///< Its time when its workspace was saved, or 0.
};

class Baselines {
 public:
  static constexpr std::size_t kMost = 16;  ///< Each holds a whole recording.

  explicit Baselines(RunOptions options) : options_(std::move(options)) {}

  const std::vector<KeptBaseline>& all() const { return kept_; }

  /// By the id of its variant, or null.
  const KeptBaseline* find(std::uint64_t id) const;

  /// A name that is taken gets a number. One without a run is simulated. Throws InputError if there are too many.
  void add(KeptBaseline baseline);
  void rename(std::uint64_t id, std::string name);
  void remove(std::uint64_t id);
  void clear();

  /// Simulates those that have no run, one after another.
  void load();
  Worker& worker() { return worker_; }
  const Worker& worker() const { return worker_; }

 private:
  KeptBaseline* entry(std::uint64_t id);

  RunOptions options_;
  std::vector<KeptBaseline> kept_;
  Worker worker_;
};

}  // namespace cdnasim::gui
