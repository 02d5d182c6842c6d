// All the text that a frame draws, so that any of it can be copied and any table saved.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ui/gui/logic/sheet.h"
#include "ui/gui/widgets/paint.h"

namespace cdnasim::gui {

struct DrawnText {
  std::string text;
  Box box;
  Font font = Font::Text;
  bool cut = false;  ///< It did not fit, and ends in an ellipsis.
  ImGuiID window = 0;
  int layer = 0, pane = 0, section = 0;
};

/// Call once in each frame, before anything is drawn. All that is read below is of the frame before.
void begin_transcript();
void note_text(const Box& box, std::string_view text, Font font, bool cut = false);

/// The text that follows belongs under this heading. If it comes in rows of several pieces, it is a table.
void begin_section(std::string_view title);

/// Keeps the text of a pane or a card together for as long as it lives.
class TextGroup {
 public:
  explicit TextGroup(bool is_pane);
  ~TextGroup();
  TextGroup(const TextGroup&) = delete;
  TextGroup& operator=(const TextGroup&) = delete;

 private:
  int pane_, section_;
};

/// Stands in for the text of the present section, with all its rows and exact figures. `make` is called only here.
void offer_table(std::string_view name, const std::function<Sheet()>& make);

const std::vector<DrawnText>& drawn_texts();

/// The pieces that `wanted` accepts as they are read: a line for each row, and tabs between its pieces.
std::string text_where(const std::function<bool(const DrawnText&)>& wanted);

/// The names of the tables in one pane, or in all.
std::vector<std::string> tables_on_show(std::optional<int> pane = std::nullopt);

/// `use` gets the table within the next two frames.
void request_table(std::string name, std::function<void(const Sheet&)> use);

}  // namespace cdnasim::gui
