// The pieces of a page. Each takes plain text, unless its parameter is Html.
#pragma once

#include <string>
#include <string_view>

#include "sim/report/pictures/picture.h"
#include "sim/report/tables.h"

namespace cdnasim {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }
};

Html escaped(std::string_view text);

/// `tag` is the element's name and any attributes, and never a user's text.
Html element(std::string_view tag, const Html& content);
inline Html element(std::string_view tag, std::string_view text) { return element(tag, escaped(text)); }

/// Each is empty if it would have nothing below its title.
Html titled(std::string_view title, const Html& content);
Html svg_of(const Picture& picture);
Html table_of(const ResultTable& table, std::size_t most_rows = 12);

/// The whole document, with its style.
std::string document(std::string_view title, const Html& body);

}  // namespace cdnasim
