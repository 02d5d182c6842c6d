// A Gpu that holds copies of Python's arrays. Kernels never touch the interpreter's memory, and the copies lie at
// aligned addresses that are the same in every run.
#pragma once

#include <list>
#include <utility>

#include "sim/run/gpu.h"
#include "ui/python/host_arguments.h"

namespace cdnasim::python {

class MirroredGpu {
 public:
  explicit MirroredGpu(Gpu gpu) : gpu_(std::move(gpu)) {}

  Gpu& gpu() { return gpu_; }

  /// Copies in what differs from the last time, and returns the job with these arguments.
  Job bind(Job job, const HostArguments& arguments, bool checks_types, const HostPointers& pointers);

  /// Runs the job that was bound last. With values, the arrays must still exist, and take what the kernel wrote.
  Result simulate(const Job& job, const RunOptions& options);

  /// What the last run did with one of its arrays.
  AllocationUse use_of(const HostArray& array) const { return use_of(bound_mirror(array.storage)); }

 private:
  struct Mirror {
    HostRange range;
    DeviceAddress allocation = 0;
    DeviceAddress start = 0;  ///< Of the range's copy.
  };

  Mirror& mirror_of(const HostRange& range, const std::string& name);
  const Mirror& bound_mirror(std::uintptr_t address) const;
  void copy_in(const Mirror& mirror);
  std::string contents_of(const Mirror& mirror) const;
  AllocationUse use_of(const Mirror& mirror) const;
  void copy_out(const std::vector<std::string>& before);
  std::list<Mirror>::const_iterator bound_end() const { return std::next(mirrors_.begin(), bound_); }

  Gpu gpu_;
  std::list<Mirror> mirrors_;  ///< The most recently used first.
  std::size_t bound_ = 0;      ///< How many of them the last job has.
};

}  // namespace cdnasim::python
