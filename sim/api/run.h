// Loading and running a kernel: prepare, simulate, Gpu, machine files and saved traces.
//
//   const cdnasim::Job job = cdnasim::prepare({.input = "gemm.toml", .gpu = "mi355x"});
//   const cdnasim::Result result = cdnasim::simulate(job);
#pragma once

#include "model/machine/machine_file.h"
#include "sim/api/result.h"
#include "sim/engine/options.h"
#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/isa/progress.h"
#include "sim/launch/launch.h"
#include "sim/load/load.h"
#include "sim/run/gpu.h"
#include "sim/run/pricing.h"
#include "sim/run/run.h"
#include "sim/support/error.h"
#include "sim/support/installation.h"

// cdnasim::static defines this from where the installation is now, since it may have been moved.
#ifdef CDNASIM_DATA_FOLDER
namespace cdnasim {
inline const bool kDataFolderKnown = (set_data_folder(CDNASIM_DATA_FOLDER), true);
}
#endif
