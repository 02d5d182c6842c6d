// The migration of saved traces of version 1, which stored everything by position.
#pragma once

#include <string>
#include <string_view>

#include "sim/result/result.h"

namespace cdnasim::saved {

/// The unpacked bytes of a version 1 file as version 2 stores them. Throws InputError.
std::string keyed_from_version_1(std::string_view bytes);

/// Works out what version 1 did not store: the noise, and the state of the caches.
void complete_version_1(Result& result);

}  // namespace cdnasim::saved
