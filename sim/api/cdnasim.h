// The one header that another project includes; docs/library.md is its manual.
#pragma once

#include "sim/analysis/time_change.h"
#include "sim/run/run.h"
#include "sim/support/installation.h"
#include "sim/tools/check/check.h"

// find_package(cdnasim) defines this from where the installation is now, since it may have been moved.
#ifdef CDNASIM_DATA_FOLDER
namespace cdnasim {
inline const bool kDataFolderKnown = (set_data_folder(CDNASIM_DATA_FOLDER), true);
}
#endif
