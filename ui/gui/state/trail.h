// Where the user has been, and the places that they have marked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ui/gui/logic/selection.h"

namespace cdnasim::gui {

enum class View : std::uint8_t;

struct Place {
  View view{};
  Selection selection;
  TimeRange range;
  CuId cu;
};

struct Bookmark {
  std::string name;
  std::string kernel;  ///< It is listed while a kernel of this name is open.
  Place place;
};

/// As a browser's history.
class Trail {
 public:
  void leave(const Place& place) {
    if (back_.size() == kLongest) back_.erase(back_.begin());
    back_.push_back(place);
    ahead_.clear();
  }

  /// `direction` is -1 for back and 1 for forward.
  bool leads(int direction) const { return !(direction < 0 ? back_ : ahead_).empty(); }

  /// It must lead there.
  Place follow(int direction, const Place& here) {
    std::vector<Place>& from = direction < 0 ? back_ : ahead_;
    (direction < 0 ? ahead_ : back_).push_back(here);
    const Place place = from.back();
    from.pop_back();
    return place;
  }

 private:
  static constexpr std::size_t kLongest = 200;

  std::vector<Place> back_, ahead_;
};

}  // namespace cdnasim::gui
