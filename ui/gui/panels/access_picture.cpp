#include "ui/gui/panels/access_picture.h"

#include <bit>

#include <fmt/core.h>

#include "sim/report/phrases.h"
#include "ui/gui/logic/lds_profile.h"
#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/focus.h"

namespace cdnasim::gui {
namespace {

constexpr LaneMask bit(int lane) { return LaneMask{1} << lane; }

bool mouse_over(const Box& box) { return ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(box.min(), box.max()); }

void draw_verdict(const LdsExplanation& explanation) {
  const LdsCost& cost = explanation.cost;
  const auto worst = std::ranges::max_element(explanation.groups, {}, &LaneGroupPasses::passes);
  if (worst != explanation.groups.end() && worst->passes > 1) {
    paragraph(fmt::format("{}-way conflict: {} in place of {}", worst->passes, counted(cost.cycles(), "cycle"),
                          cost.cycles() - cost.lost_cycles()),
              kBad, Font::Strong);
    paragraph(fmt::format("Lanes {} are served together and all need bank {}, which serves one dword a cycle.",
                          lane_list(worst->colliding), worst->worst_bank),
              kDim);
  } else if (explanation.misaligned != 0) {
    paragraph("Misaligned: " + counted(cost.cycles(), "cycle"), kBad, Font::Strong);
  } else {
    paragraph("No conflict: " + counted(cost.bank_cycles, "cycle"), kGood, Font::Strong);
    paragraph("Within each group of lanes, no bank is asked for two different dwords.", kDim);
  }
  if (explanation.misaligned != 0) paragraph(misalignment_text(explanation), kWarning);
  if (explanation.out_of_range != 0)
    paragraph(fmt::format("Lanes {} are out of range.", lane_list(explanation.out_of_range)), kWarning);
  if (!explanation.groups_measured) paragraph(kAssumedLaneGroups, kWarning, Font::Small);
}

/// The touches of a group, with the neighbouring dwords of one lane joined and broadcasts left out.
struct Cell {
  const BankTouch* touch;
  int banks = 1;
  LaneMask lanes = 0;
};

std::vector<Cell> cells_of(const LaneGroupPasses& group) {
  std::map<std::pair<int, int>, Cell> places;
  for (const BankTouch& touch : group.touches) {
    places.try_emplace({touch.pass, touch.bank}, Cell{&touch}).first->second.lanes |= bit(touch.lane);
  }
  std::vector<Cell> cells;
  for (const auto& [place, cell] : places) {
    Cell* last = cells.empty() ? nullptr : &cells.back();
    if (last != nullptr && last->lanes == cell.lanes &&
        place == std::pair(last->touch->pass, last->touch->bank + last->banks)) {
      ++last->banks;
    } else {
      cells.push_back(cell);
    }
  }
  return cells;
}

}  // namespace

void draw_bank_ruler(const Box& strip, int banks) {
  const float room = text_width("00", Font::Small) + px(6);
  const int step =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(room * banks / std::max(strip.width, 1.0F)))));
  for (int bank = 0; bank < banks; bank += step) {
    label_if_fits(strip.column(bank, banks).inset(-room, 0), std::to_string(bank), {kDim, Font::Small, Align::Center});
  }
}

void depth_legend() {
  legend_entry("unused", depth_color(0));
  for (const auto& [name, passes] :
       {std::pair("1 pass: no conflict", 1), {"2", 2}, {"4", 4}, {"8", 8}, {"16", 16}, {"32 passes", 32}}) {
    same_line_if_fits(text_width(name, Font::Small) + px(18));
    legend_entry(name, depth_color(static_cast<float>(passes)));
  }
}

void AccessPicture::draw(const LdsExplanation& explanation, const LdsAccess& access) {
  shown_ = std::exchange(pointed_, {});
  draw_verdict(explanation);
  draw_lanes(explanation, access);
  if (ImGui::BeginChild("groups")) {
    scroll_by_keys("lane groups");
    int passes = 0;
    for (const LaneGroupPasses& group : explanation.groups) passes += group.passes;
    const float headings = static_cast<float>(explanation.groups.size()) * px(16 + 14 + 3 * 6);
    const float fitting =
        std::floor((ImGui::GetContentRegionAvail().y - headings) / static_cast<float>(std::max(passes, 1)));
    for (int index = 0; index < std::ssize(explanation.groups); ++index)
      draw_group(explanation, index, std::clamp(fitting, px(13), px(64)));
  }
  ImGui::EndChild();
}

void AccessPicture::draw_lanes(const LdsExplanation& explanation, const LdsAccess& access) {
  Box strip = reserve(0, px(44));
  label(strip.cut_left(px(46)), "lanes", {kDim, Font::Small});
  int number = 0;
  for (const LaneGroupPasses& group : explanation.groups) {
    if (group.address > 0) continue;
    for (const int lane : lanes_of(group.lanes)) {
      Box box = strip.row(lane / 32, 2).column(lane % 32, 32);
      const auto touch = std::ranges::find(group.touches, lane, &BankTouch::lane);
      if (mouse_over(box) && touch != group.touches.end()) point_at(group, *touch);
      box.cut_bottom(px(2));
      fill(box.cut_bottom(px(3)), xcd_color(number));
      const Color color = (shown_.lanes & bit(lane)) != 0 ? kText : (shown_.rivals & bit(lane)) != 0 ? kBad : kRaised;
      fill_cell(box, color);
      label_if_fits(box, std::to_string(lane),
                    {(access.active & bit(lane)) != 0 ? ink_on(color) : kFaint, Font::SmallMono, Align::Center});
    }
    ++number;
  }
}

void AccessPicture::draw_group(const LdsExplanation& explanation, int index, float row_height) {
  const LaneGroupPasses& group = explanation.groups[index];
  const auto number =
      std::ranges::count(std::span(explanation.groups).first(index), group.address, &LaneGroupPasses::address);
  const bool two_addresses = explanation.groups.back().address > 0;
  Box title = reserve(0, px(16));
  fill(title.cut_left(px(10)).inset(0, px(3)), xcd_color(static_cast<int>(number)), px(2));
  title.cut_left(px(6));
  const std::string_view which = !two_addresses ? "" : group.address == 0 ? ", first address" : ", second address";
  title.cut_left(label(title, fmt::format("Lanes {}{}", lane_list(group.lanes), which), {kText, Font::Small}) + px(8));
  label(title, group.passes == 1 ? "1 pass" : fmt::format("{} passes", group.passes),
        {group.passes > 1 ? kBad : kDim, Font::Small});

  Box grid = reserve(0, px(16) + row_height * static_cast<float>(group.passes));
  if (!ImGui::IsItemVisible()) return;
  Box names = grid.cut_left(px(46));
  label(names.cut_top(px(16)), "bank", {kDim, Font::Small});
  draw_bank_ruler(grid.cut_top(px(16)), explanation.banks);
  for (int pass = 0; pass < group.passes; ++pass) {
    label(names.row(pass, group.passes), fmt::format("pass {}", pass + 1), {kFaint, Font::Small});
    for (int bank = 0; bank < explanation.banks; ++bank)
      fill_cell(grid.row(pass, group.passes).column(bank, explanation.banks), rgb(0x23272F));
  }
  for (const Cell& cell : cells_of(group)) {
    const BankTouch& touch = *cell.touch;
    const Box box =
        grid.row(touch.pass, group.passes)
            .columns(share(touch.bank, explanation.banks), share(touch.bank + cell.banks, explanation.banks));
    const Color color = (cell.lanes & shown_.lanes) != 0 ? kText : depth_color(static_cast<float>(touch.pass + 1));
    fill_cell(box, color);
    if ((cell.lanes & shown_.rivals) != 0) outline(box, kText);
    label_if_fits(box, std::to_string(touch.lane), {ink_on(color), Font::SmallMono, Align::Center});
    if (mouse_over(box)) point_at(group, touch);
  }
}

void AccessPicture::point_at(const LaneGroupPasses& group, const BankTouch& touch) {
  pointed_ = {bit(touch.lane), rivals_of(group, touch)};
  for (const BankTouch& other : group.touches) {
    if (other.bank == touch.bank && other.pass == touch.pass) pointed_.lanes |= bit(other.lane);
  }
  tooltip([&] {
    heading(fmt::format("Lane {}", touch.lane));
    fact("Address", fmt::format("{0} (0x{0:x})", touch.address));
    fact("Bank", fmt::format("{}, in pass {} of {}", touch.bank, touch.pass + 1, group.passes));
    if (const LaneMask sharing = pointed_.lanes & ~bit(touch.lane))
      paragraph(fmt::format("Shares its dword with lanes {}.", lane_list(sharing)), kDim);
    if (pointed_.rivals == 0) return paragraph("Collides with no other lane.", kGood);
    paragraph(fmt::format("Collides with lanes {}.", lane_list(pointed_.rivals)), kBad);
  });
}

}  // namespace cdnasim::gui
