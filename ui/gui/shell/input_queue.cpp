#include "ui/gui/shell/input_queue.h"

#include <algorithm>

#include <GLFW/glfw3.h>

namespace cdnasim::gui {
namespace {

void set_key(ImGuiIO& io, const InputQueue::Input& input) {
  if (input.code < 0 || input.code >= std::ssize(io.KeysDown)) return;
  io.KeysDown[input.code] = input.down;
  io.KeyCtrl = io.KeysDown[GLFW_KEY_LEFT_CONTROL] || io.KeysDown[GLFW_KEY_RIGHT_CONTROL];
  io.KeyShift = io.KeysDown[GLFW_KEY_LEFT_SHIFT] || io.KeysDown[GLFW_KEY_RIGHT_SHIFT];
  io.KeyAlt = io.KeysDown[GLFW_KEY_LEFT_ALT] || io.KeysDown[GLFW_KEY_RIGHT_ALT];
}

bool is_printable(int key) { return key >= GLFW_KEY_SPACE && key <= GLFW_KEY_WORLD_2; }

}  // namespace

void InputQueue::feed(ImGuiIO& io) {
  using enum Input::Kind;
  // A press gets a frame of its own, after one that shows what came before it. Plain typing needs no such care.
  bool fed = false, ends_frame = false;
  for (; !inputs_.empty() && !ends_frame; inputs_.pop_front(), fed = true) {
    const Input& input = inputs_.front();
    const bool typing = io.WantTextInput && !io.KeyCtrl && is_printable(input.code);
    ends_frame = input.kind == Button || (input.kind == Key && input.down && !typing);
    if (ends_frame && fed) break;
    switch (input.kind) {
      case Key: set_key(io, input); break;
      case Character: io.AddInputCharacter(input.code); break;
      case Move: mouse_ = input.place; break;
      case Button: buttons_[std::min(input.code, ImGuiMouseButton_COUNT - 1)] = input.down; break;
      case Wheel:
        io.MouseWheelH += input.place.x;
        io.MouseWheel += input.place.y;
        break;
    }
  }
  io.MousePos = mouse_;
  std::ranges::copy(buttons_, io.MouseDown);
}

}  // namespace cdnasim::gui
