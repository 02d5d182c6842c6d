// The whole program but its window: frames are laid out and turned into vertices, and never shown.
#pragma once

#include <chrono>
#include <thread>

#include "ui/gui/shell/app.h"

namespace cdnasim::gui {

/// Returns once the workspace has nothing left to do.
inline void settle(Workspace& workspace) {
  for (workspace.update(); workspace.status().busy; workspace.update()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

class Headless {
 public:
  explicit Headless(ImVec2 size) {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = size;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    io.KeyMap[ImGuiKey_Escape] = 256;
    apply_theme(1);
  }
  ~Headless() { ImGui::DestroyContext(); }
  Headless(const Headless&) = delete;
  Headless& operator=(const Headless&) = delete;

  /// Returns the number of vertices.
  int frame() {
    workspace.update();
    ImGui::NewFrame();
    app.draw();
    ImGui::Render();
    return ImGui::GetDrawData()->TotalVtxCount;
  }

  Workspace workspace;
  App app{workspace};
};

}  // namespace cdnasim::gui
