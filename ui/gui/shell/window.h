#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "ui/gui/shell/input_queue.h"

struct GLFWwindow;

namespace cdnasim::gui {

/// The GLFW window with its OpenGL context and Dear ImGui's back ends. It is the only code that needs a display.
class Window {
 public:
  /// Throws InputError if there is no display or no OpenGL 3.2.
  Window(int width, int height, bool visible);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// What the desktop asks for: 2 on a dense screen.
  float content_scale() const;

  /// Returns apply_theme's message.
  std::string set_scale(float scale);
  void set_title(const std::string& title);
  ImVec2 size() const;

  /// True once for each press of the close button.
  bool take_close_request();

  /// Sleeps until there is input, a worker has news, or `seconds` have passed. Returns whether a frame is due.
  bool wait(double seconds);
  std::optional<std::filesystem::path> take_dropped() { return std::exchange(dropped_, std::nullopt); }

  /// Without `takes_input`, the mouse is nowhere and the events wait.
  void frame(const std::function<void()>& draw, bool takes_input = true);

  /// Writes the last frame. Throws InputError.
  void save_png(const std::filesystem::path& path) const;

 private:
  void listen();
  void render() const;

  GLFWwindow* window_ = nullptr;
  InputQueue inputs_;
  bool damaged_ = true;
  std::optional<std::filesystem::path> dropped_;
  std::string title_;
};

}  // namespace cdnasim::gui
