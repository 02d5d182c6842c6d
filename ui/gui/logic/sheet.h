#pragma once

#include <string>
#include <vector>

namespace cdnasim::gui {

/// A table as text, with its titles in the first row if it has any.
struct Sheet {
  std::string name;
  std::vector<std::vector<std::string>> rows;
};

/// A cell that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(const Sheet& sheet);

/// All the digits, without separators.
std::string exact(double value);

}  // namespace cdnasim::gui
