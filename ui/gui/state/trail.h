// Where the user has been, and the places that they have marked.
#pragma once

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
struct Trail {
  static constexpr std::size_t kLongest = 50;

  std::vector<Place> back, ahead;

  void leave(const Place& place) {
    if (back.size() >= kLongest) back.erase(back.begin());
    back.push_back(place);
    ahead.clear();
  }

  /// `direction` is -1 for back and 1 for forward.
  bool leads(int direction) const { return !(direction < 0 ? back : ahead).empty(); }

  /// It must lead there.
  Place follow(int direction, const Place& here) {
    std::vector<Place>& from = direction < 0 ? back : ahead;
    (direction < 0 ? ahead : back).push_back(here);
    const Place place = from.back();
    from.pop_back();
    return place;
  }
};

}  // namespace cdnasim::gui
