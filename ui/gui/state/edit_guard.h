#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "ui/gui/state/variant.h"

namespace cdnasim::gui {

/// Knows which edits are saved, and holds back whatever would drop the others until the user has answered.
class EditGuard {
 public:
  bool is_saved(const Variant& variant) const {
    const std::shared_ptr<const void> edits = edits_of(variant);
    return !edits || std::ranges::any_of(saved_, [&](const auto& file) { return file.second == edits; });
  }

  /// Edits that `file` held before are unsaved again.
  void note_saved(const Variant& variant, const std::filesystem::path& file) { saved_[file] = edits_of(variant); }

  /// `action` completes "Save the edits before …?".
  void hold(std::string action, std::function<void()> proceed) {
    action_ = std::move(action);
    proceed_ = std::move(proceed);
  }

  /// Empty unless something is held back.
  const std::string& held() const { return action_; }

  void stay() { hold({}, nullptr); }
  void proceed() {
    action_.clear();
    if (const std::function<void()> next = std::exchange(proceed_, nullptr)) next();
  }

 private:
  static std::shared_ptr<const void> edits_of(const Variant& variant) {
    if (variant.listing) return variant.listing;
    return variant.schedule;
  }

  std::map<std::filesystem::path, std::shared_ptr<const void>> saved_;
  std::string action_;
  std::function<void()> proceed_;
};

}  // namespace cdnasim::gui
