#pragma once

#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"
#include "ui/gui/state/browse.h"

namespace cdnasim::gui {

/// The baselines to choose from, the verdict against the one in force, and a diff of the two listings.
class ComparePanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void draw_baselines();
  void draw_kept(const KeptBaseline& kept);
  void draw_candidates();
  void prepare();
  void draw_verdict();
  void draw_differences();
  void draw_listings(const std::vector<LineMatch>& rows, bool reveals);

  /// Whether the two are different inputs, of which one or both were measured on hardware.
  bool has_measurement() const;

  const Run *before_ = nullptr, *after_ = nullptr;  // Of a trace, either its measurement or its prediction.
  std::pair<std::uint64_t, std::uint64_t> prepared_for_{};
  Comparison comparison_;
  bool by_wave_ = false;  // The two cover different parts of their launches.
  std::vector<LineMatch> all_rows_, changed_rows_;
  std::tuple<std::uint64_t, InstructionIndex, int> revealed_{};
  std::uint64_t renamed_ = 0;
  std::string new_name_;
  std::filesystem::path listed_input_;
  std::vector<Example> neighbours_;
};

}  // namespace cdnasim::gui
