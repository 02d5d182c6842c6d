#pragma once

#include "model/lds/lds_banks.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {

/// One LDS access: its lanes against the banks, pass by pass, in each of the hardware's lane groups.
class AccessPicture {
 public:
  void draw(const LdsExplanation& explanation, const LdsAccess& access);

 private:
  /// What the mouse points at.
  struct Focus {
    LaneMask lanes = 0;
    LaneMask rivals = 0;
  };

  void draw_lanes(const LdsExplanation& explanation, const LdsAccess& access);
  void draw_group(const LdsExplanation& explanation, int index, float row_height);
  void point_at(const LaneGroupPasses& group, const BankTouch& touch);

  Focus shown_, pointed_;  // That of the last frame is shown, since the lanes are drawn before the banks.
};

/// The numbers of the banks, across a strip.
void draw_bank_ruler(const Box& strip, int banks);

/// What the colours of depth_color mean.
void depth_legend();

}  // namespace cdnasim::gui
