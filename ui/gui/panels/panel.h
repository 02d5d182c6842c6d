#pragma once

#include "ui/gui/logic/words.h"
#include "ui/gui/state/computed.h"
#include "ui/gui/state/workspace.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {

/// Draws one part of the window into the room that is left. It keeps only what is its own, such as a search text.
class Panel {
 public:
  explicit Panel(Workspace& workspace) : workspace_(workspace) {}
  virtual ~Panel() = default;
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;

  virtual void draw() = 0;

 protected:
  Workspace& workspace() const { return workspace_; }
  Session& session() const { return workspace_.session; }
  Selection& selection() const { return workspace_.selection; }
  const Run& run() const { return workspace_.run(); }
  const Result& result() const { return run().result; }

  /// Divides the room with a handle whose place is remembered under `name`.
  void divide(const char* name, Axis axis, float initial, const Draw& first, const Draw& second) const {
    split_panes(name, axis, workspace_.preferences.number(name, initial), first, second);
  }

  /// As choice, for pages that a saved workspace remembers. Returns the one on show.
  int choose_page(const char* name, std::initializer_list<std::string_view> pages) const {
    int& page = workspace_.page(name);
    page = std::clamp(page, 0, static_cast<int>(pages.size()) - 1);
    choice(page, pages);
    return page;
  }

  /// Has a saved workspace remember how far the current window is scrolled.
  void keep_scroll(const char* name) const {
    const float scale = px(1000) / 1000;
    int& kept = workspace_.page(name);
    if (workspace_.is_just_restored()) return ImGui::SetScrollY(static_cast<float>(kept) * scale);
    kept = static_cast<int>(std::lround(ImGui::GetScrollY() / scale));
  }

  /// Says why `computed` has no current value, and returns that value.
  template <class Key, class Value>
  static const Value* awaited(Computed<Key, Value>& computed, std::string_view working) {
    if (!computed.error().empty()) {
      paragraph(computed.error(), kBad, font_for_message(computed.error()));
    } else if (computed.cancelled()) {
      if (button("Cancelled: start again")) computed.retry();
    } else if (computed.current() == nullptr) {
      paragraph(working, kDim);
    }
    return computed.current();
  }

 private:
  Workspace& workspace_;
};

}  // namespace cdnasim::gui
