// The conversions of buffer_*_format_* and tbuffer_*.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/exec/wave/access.h"

namespace cdnasim {

// A format is the last dword of a buffer descriptor: channel selects, number format and data format.

/// The format that a tbuffer instruction names, as in "[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]" or by number.
std::uint32_t named_format(std::string_view text);

/// Of one element; 0 if the format is invalid.
int format_bytes(std::uint32_t format);

/// From the element in `data` to register values, and back.
void unpack_format(Access& access);
void pack_format(Access& access);

}  // namespace cdnasim
