// The socket between the loader and cdnasim-llvm. A message is its size, and then its bytes.
#pragma once

#include <cerrno>
#include <initializer_list>
#include <string>
#include <string_view>

#include <sys/socket.h>

namespace cdnasim::load {

/// Where cdnasim-llvm finds its end of the socket.
inline constexpr int kChannel = 3;

/// `move` is send or recv. False if the other end has gone, which raises no SIGPIPE.
inline bool move_all(auto move, int socket, auto* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = move(socket, bytes + done, size - done, MSG_NOSIGNAL);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    if (moved > 0) done += moved;
  }
  return true;
}

/// Sends the parts as one message. Safe in a signal handler.
inline bool send_message(int socket, std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  bool sent = move_all(send, socket, reinterpret_cast<const char*>(&size), sizeof size);
  for (const std::string_view part : parts) sent = sent && move_all(send, socket, part.data(), part.size());
  return sent;
}

inline bool receive_message(int socket, std::string& message) {
  std::size_t size = 0;
  if (!move_all(recv, socket, reinterpret_cast<char*>(&size), sizeof size)) return false;
  message.resize(size);
  return move_all(recv, socket, message.data(), size);
}

}  // namespace cdnasim::load
