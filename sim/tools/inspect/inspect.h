// What a file's kernels ask of the GPU, without running them, and a launch file to start from.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/core/occupancy.h"
#include "model/machine/machine.h"
#include "sim/load/catalog.h"
#include "sim/run/run.h"
#include "sim/tools/grid/gemm_shape.h"
#include "sim/tools/inspect/arguments.h"

namespace cdnasim {

struct InspectOptions {
  LoadOptions load;                   ///< Its target is that of `gpu`.
  std::string gpu;                    ///< If empty, each kernel is judged on its target's default product.
  std::vector<std::string> settings;  ///< KEY=VALUE
  int waves = 0;                      ///< In a workgroup; zero takes what the file says, or else four.
  std::optional<int> dynamic_lds;
};

struct InspectedKernel {
  const ListedKernel& listed;
  KernelDescriptor descriptor;
  const Machine& machine;
  WorkgroupResources resources;
  Occupancy occupancy;

  struct Code {
    std::size_t instructions = 0;
    std::vector<std::string> unsupported;
    std::vector<ArgumentGuide> arguments;
  };
  std::optional<Code> code;  ///< Absent in a large file, unless a kernel is named.
};

class Inspector {
 public:
  /// Throws InputError for an unknown GPU.
  explicit Inspector(InspectOptions options);

  /// The kernel is valid only during its visit. Throws InputError.
  void inspect(const std::filesystem::path& path, const std::function<void(const InspectedKernel&)>& visit);

 private:
  const Machine& machine_for(Target target);
  int threads_of(const ListedKernel& kernel) const;

  InspectOptions options_;
  std::map<Target, Machine> machines_;
};

/// A launch file for the request's kernel, with a placeholder and a comment for each thing that only the user knows.
/// It names the code relative to `folder`, or by its full path if that is empty. With `product`, the kernel must be
/// TensileLite's, and nothing is left to fill in.
std::string launch_template(const Request& request, const std::filesystem::path& folder,
                            const std::optional<GemmShape>& product = {});

/// Writes the template to `file` as well. Throws InputError if that exists.
std::string write_launch_template(const Request& request, const std::filesystem::path& file,
                                  const std::optional<GemmShape>& product = {});

}  // namespace cdnasim
