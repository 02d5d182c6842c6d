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

  /// Says why `computed` has no current value, and returns that value.
  template <class Key, class Value>
  static const Value* awaited(Computed<Key, Value>& computed, std::string_view working) {
    if (!computed.error().empty()) {
      paragraph(computed.error(), kBad);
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
