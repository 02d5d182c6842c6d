#include "ui/python/mirrored_gpu.h"

#include <algorithm>
#include <cstring>
#include <iterator>

#include <fmt/core.h>

#include "sim/support/files.h"

namespace cdnasim::python {
namespace {

/// Beyond these, the copies of arrays that recent launches did not use are freed.
constexpr std::size_t kIdleMirrors = 32;

/// Triton compiles a kernel for whether its pointers are multiples of this, so a copy must keep that.
constexpr std::uint64_t kKeptAlignment = 16;

// NOLINTNEXTLINE(performance-no-int-to-ptr): Python gives addresses as integers
char* host_bytes(const HostRange& range) { return reinterpret_cast<char*>(range.start); }

}  // namespace

MirroredGpu::Mirror& MirroredGpu::mirror_of(const HostRange& range, const std::string& name) {
  const auto known = std::ranges::find_if(mirrors_, [&](const Mirror& mirror) {
    return mirror.range.start == range.start && mirror.range.end == range.end;
  });
  if (known != mirrors_.end()) {
    mirrors_.splice(mirrors_.begin(), mirrors_, known);
    known->range = range;
    return *known;
  }
  const std::uint64_t lead = range.start % kKeptAlignment;
  const DeviceAddress allocation = gpu_.allocate(lead + range.end - range.start, name);
  return mirrors_.emplace_front(Mirror{range, allocation, allocation + lead});
}

const MirroredGpu::Mirror& MirroredGpu::bound_mirror(std::uintptr_t address) const {
  const auto mirror = std::find_if(mirrors_.begin(), bound_end(), [&](const Mirror& one) {
    return address == one.range.start || (address > one.range.start && address < one.range.end);
  });
  if (mirror == bound_end()) throw InputError("the launch has no such array");
  return *mirror;
}

/// What stays the same stays in the caches.
void MirroredGpu::copy_in(const Mirror& mirror) {
  const std::uint64_t bytes = mirror.range.end - mirror.range.start;
  std::vector<char> held(std::min<std::uint64_t>(bytes, kMiB));
  for (std::uint64_t done = 0; done < bytes; done += held.size()) {
    const std::uint64_t size = std::min(held.size(), bytes - done);
    const char* wanted = host_bytes(mirror.range) + done;
    gpu_.read(held.data(), mirror.start + done, size);
    if (std::memcmp(held.data(), wanted, size) != 0) gpu_.write(mirror.start + done, wanted, size);
  }
}

Job MirroredGpu::bind(Job job, const HostArguments& arguments, bool checks_types, const HostPointers& pointers) {
  job.launch.arguments = laid_out(job, arguments, checks_types);
  HostArguments all = arguments;
  for (const auto& [word, target] : pointers) all.emplace_back(target);
  const std::vector<HostRange> ranges = ranges_of(all);
  std::vector<DeviceAddress> addresses(all.size());
  for (const HostRange& range : ranges) {
    const std::size_t first = range.arguments[0];
    const Mirror& mirror =
        mirror_of(range, first < arguments.size() ? fmt::format("the array of argument {}", first + 1)
                                                  : "an array that a table points to");
    copy_in(mirror);
    for (const std::size_t index : range.arguments) {
      addresses[index] = mirror.start + std::get<HostArray>(all[index]).first - range.start;
      if (index < arguments.size()) job.launch.arguments[index].bits = addresses[index];
    }
  }
  bound_ = ranges.size();
  for (std::size_t index = arguments.size(); const auto& [word, target] : pointers) {
    const Mirror& table = bound_mirror(word);
    gpu_.write(table.start + word - table.range.start, &addresses[index++], sizeof(DeviceAddress));
  }
  for (; mirrors_.size() > bound_ + kIdleMirrors; mirrors_.pop_back()) gpu_.free(mirrors_.back().allocation);
  return job;
}

std::string MirroredGpu::contents_of(const Mirror& mirror) const {
  std::string bytes(mirror.range.end - mirror.range.start, '\0');
  gpu_.read(bytes.data(), mirror.start, bytes.size());
  return bytes;
}

AllocationUse MirroredGpu::use_of(const Mirror& mirror) const {
  const auto use = std::ranges::find(gpu_.last_uses(), mirror.allocation, &AllocationUse::address);
  return use != gpu_.last_uses().end() ? *use : AllocationUse{};
}

void MirroredGpu::copy_out(const std::vector<std::string>& before) {
  std::vector<std::pair<const Mirror*, std::string_view>> changed;
  auto mirror = mirrors_.begin();
  for (std::size_t index = 0; index < bound_; ++index, ++mirror) {
    if (!use_of(*mirror).changed) continue;
    if (!mirror->range.writable)
      throw InputError(
          fmt::format("the kernel writes argument {}, which is read-only", mirror->range.arguments[0] + 1));
    changed.emplace_back(&*mirror, before[index]);
  }
  // Other threads may have written beside the kernel's bytes.
  for (const auto& [written, old] : changed) {
    const std::string now = contents_of(*written);
    char* host = host_bytes(written->range);
    for (std::size_t byte = 0; byte < now.size(); ++byte) {
      if (now[byte] != old[byte]) host[byte] = now[byte];
    }
  }
}

Result MirroredGpu::simulate(const Job& job, const RunOptions& options) {
  std::vector<std::string> before;
  for (auto mirror = mirrors_.begin(); options.values && mirror != bound_end(); ++mirror)
    before.push_back(contents_of(*mirror));
  Result result = gpu_.simulate(job, options);
  result.workgroup_spans = {};
  // The size of a launch file's buffer may be a guess, but that of an array is not.
  const auto past = std::ranges::find(result.findings, "read-past-buffer", &Finding::kind);
  if (bound_ > 0 && past != result.findings.end()) {
    throw KernelFault(fmt::format("{}: an array is too small: {}", job.program->where(past->instructions.at(0)),
                                  past->message.substr(0, past->message.rfind(';'))));
  }
  if (options.values) copy_out(before);
  return result;
}

}  // namespace cdnasim::python
