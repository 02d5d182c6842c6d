#pragma once

#include <cstdint>
#include <deque>

#include <imgui.h>

namespace cdnasim::gui {

/// Dear ImGui 1.86 samples input once a frame, and so loses a key or click that comes and goes within one.
/// This hands it the events in order, over as many frames as they need.
class InputQueue {
 public:
  struct Input {
    enum class Kind : std::uint8_t { Key, Character, Move, Button, Wheel } kind;
    int code = 0;
    bool down = false;
    ImVec2 place;  ///< Or the wheel's steps.
  };

  void push(const Input& input) { inputs_.push_back(input); }
  bool empty() const { return inputs_.empty(); }

  /// Call before ImGui::NewFrame.
  void feed(ImGuiIO& io);

 private:
  std::deque<Input> inputs_;
  ImVec2 mouse_{-FLT_MAX, -FLT_MAX};
  bool buttons_[ImGuiMouseButton_COUNT]{};
};

}  // namespace cdnasim::gui
