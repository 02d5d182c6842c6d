#include "ui/gui/shell/window.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <stb_image_write.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "ui/gui/state/worker.h"
#include "ui/gui/widgets/theme.h"

namespace cdnasim::gui {
namespace {

using Input = InputQueue::Input;

[[noreturn]] void fail(const std::string& what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string message =
      what + " (" + (cause != nullptr ? cause : "no reason given") +
      "). Without a desktop, use `cdnasim run`, or `xvfb-run cdnasim-gui --screenshot FILE.png`.";
  glfwTerminate();
  throw InputError(message);
}

ImVec2 point(double x, double y) { return {static_cast<float>(x), static_cast<float>(y)}; }

Window& owner(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

}  // namespace

Window::Window(int width, int height, bool visible) {
  if (glfwInit() == 0) fail("cannot open a display");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);  // The first to draw more than 65,536 vertices with 16-bit indices.
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_VISIBLE, visible);
  window_ = glfwCreateWindow(width, height, "cdnasim", nullptr, nullptr);
  if (window_ == nullptr) fail("cannot create a window with OpenGL 3.2");
  glfwSetWindowSizeLimits(window_, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window_, false);
  ImGui_ImplOpenGL3_Init("#version 150");
  ImGui_ImplOpenGL3_CreateDeviceObjects();
  listen();
  Worker::set_waker(glfwPostEmptyEvent);
}

Window::~Window() {
  Worker::set_waker(nullptr);
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

void Window::listen() {
  using enum Input::Kind;
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int) {
    if (action != GLFW_REPEAT)
      owner(window).inputs_.push({Key, key == GLFW_KEY_KP_ENTER ? GLFW_KEY_ENTER : key, action == GLFW_PRESS});
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned code) {
    owner(window).inputs_.push({Character, static_cast<int>(code)});
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
    owner(window).inputs_.push({Button, button, action == GLFW_PRESS});
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    owner(window).inputs_.push({.kind = Move, .place = point(x, y)});
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double x, double y) {
    owner(window).inputs_.push({.kind = Wheel, .place = point(x, y)});
  });
  glfwSetCursorEnterCallback(window_, [](GLFWwindow* window, int entered) {
    double x = -FLT_MAX, y = -FLT_MAX;
    if (entered != 0 || ImGui::IsAnyMouseDown()) glfwGetCursorPos(window, &x, &y);
    owner(window).inputs_.push({.kind = Move, .place = point(x, y)});
  });
  glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { owner(window).damaged_ = true; });
  glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* window, int, int) { owner(window).damaged_ = true; });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) owner(window).dropped_ = paths[0];
    owner(window).damaged_ = true;
  });
}

float Window::content_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(window_, &scale, nullptr);
  return std::max(std::round(scale * 4) / 4, 1.0F);
}

std::string Window::set_scale(float scale) {
  std::string problem = apply_theme(scale);
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
  damaged_ = true;
  return problem;
}

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

ImVec2 Window::size() const {
  int width = 0, height = 0;
  glfwGetWindowSize(window_, &width, &height);
  return point(width, height);
}

bool Window::take_close_request() {
  const bool asked = glfwWindowShouldClose(window_) != 0;
  glfwSetWindowShouldClose(window_, GLFW_FALSE);
  damaged_ |= asked;
  return asked;
}

bool Window::wait(double seconds) {
  seconds > 0 && inputs_.empty() && !damaged_ ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
  return std::exchange(damaged_, false) || !inputs_.empty();
}

void Window::frame(const std::function<void()>& draw, bool takes_input) {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::GetIO().MousePos = {-FLT_MAX, -FLT_MAX};
  if (takes_input) inputs_.feed(ImGui::GetIO());
  ImGui::NewFrame();
  draw();
  ImGui::Render();
  if (glfwGetWindowAttrib(window_, GLFW_VISIBLE) == 0) return;
  render();
  glfwSwapBuffers(window_);
}

void Window::render() const {
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

// A hidden or covered window owns no pixels, so the frame is drawn again into a buffer of its own.
void Window::save_png(const std::filesystem::path& path) const {
  constexpr int kChannels = 3;
  int width = 0, height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  GLuint frame = 0, colors = 0;
  glGenRenderbuffers(1, &colors);
  glBindRenderbuffer(GL_RENDERBUFFER, colors);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
  glGenFramebuffers(1, &frame);
  glBindFramebuffer(GL_FRAMEBUFFER, frame);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colors);
  render();
  std::vector<unsigned char> pixels(static_cast<std::size_t>(width) * height * kChannels);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  glDeleteFramebuffers(1, &frame);
  glDeleteRenderbuffers(1, &colors);

  std::string png;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
  };
  stbi_flip_vertically_on_write(1);
  stbi_write_png_to_func(append, &png, width, height, kChannels, pixels.data(), width * kChannels);
  write_file(path, png);
}

}  // namespace cdnasim::gui
