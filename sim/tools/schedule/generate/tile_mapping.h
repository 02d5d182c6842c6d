#pragma once

#include <cstdint>

namespace cdnasim {

/// Which tile of C each workgroup computes, and where along K it starts. The names are TensileLite's, and the defaults
/// are those of the files with which its schedules are benchmarked.
struct TileMapping {
  std::int64_t wgm = 16;     ///< WorkGroupMapping: consecutive workgroups walk across bands of this many tile columns.
  std::int64_t wgm_xcc = 2;  ///< WorkGroupMappingXCC: the workgroups are first dealt into this many runs.
  std::int64_t stagger = 0;  ///< StaggerU: this many rows of tiles start at different places along K.
};

}  // namespace cdnasim
