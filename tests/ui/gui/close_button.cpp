#include "tests/ui/gui/close_button.h"

#include <stdexcept>

#include <X11/Xlib.h>

namespace cdnasim::gui {

void press_close_button(const std::string& display_name) {
  Display* display = XOpenDisplay(display_name.c_str());
  if (display == nullptr) throw std::runtime_error("cannot open display " + display_name);
  XEvent event{};
  int revert = 0;
  XGetInputFocus(display, &event.xclient.window, &revert);
  event.xclient.type = ClientMessage;
  event.xclient.message_type = XInternAtom(display, "WM_PROTOCOLS", False);
  event.xclient.format = 32;
  event.xclient.data.l[0] = static_cast<long>(XInternAtom(display, "WM_DELETE_WINDOW", False));
  XSendEvent(display, event.xclient.window, False, NoEventMask, &event);
  XCloseDisplay(display);
}

}  // namespace cdnasim::gui
