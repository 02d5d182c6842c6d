// Paddings and swizzles that remove a kernel's bank conflicts. docs/guide/layout.md describes the search.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/machine/machine.h"
#include "sim/analysis/time_change.h"
#include "sim/run/run.h"
#include "sim/tools/banks/lds_pattern.h"
#include "sim/tools/layout/address_map.h"
#include "sim/tools/layout/lds_use.h"

namespace cdnasim {

struct LayoutProposal {
  ByteRange range;              ///< The old addresses that it applies to.
  std::uint32_t new_begin = 0;  ///< Where the range starts once the arrays before it have grown.
  AddressMap map;               ///< Within the range.
  bool chosen = false;          ///< The chosen proposals cover LDS once, and together are the advice.

  std::uint32_t lds_bytes = 0;        ///< Of the workgroup, with this range changed.
  std::int64_t conflict_cycles = 0;   ///< That remain in the range, on all GPUs together.
  std::int64_t unaligned_cycles = 0;  ///< Likewise.
  std::int64_t conflict_cycles_now = 0;
  std::string triton;  ///< The same layout for Gluon; empty if it has no such form.

  struct OnGpu {
    std::int64_t conflict_cycles = 0;
    std::optional<int> waves_per_simd;  ///< Known for a kernel only.
    std::optional<LaunchTime> time;     ///< Of the launch with this proposal; known for a kernel's first few.
    std::optional<Cycle> cycles_saved;  ///< Likewise. Whether that is a gain at all, `time` decides.
  };
  std::vector<OnGpu> gpus;

  /// The new byte address. Those outside the range are unchanged.
  std::uint32_t operator()(std::uint32_t offset) const {
    return range.holds(offset) ? new_begin + map(offset - range.begin) : offset;
  }

  /// The same as a C expression in `offset`.
  std::string address() const;
};

struct LayoutAdvice {
  struct Gpu {
    std::string name;
    std::int64_t conflict_cycles = 0;
    std::optional<int> waves_per_simd;
    std::optional<LaunchTime> time;
  };
  std::vector<Gpu> gpus;
  std::int64_t conflict_cycles = 0;  ///< Now, on all GPUs together.
  std::int64_t unaligned_cycles = 0;
  std::uint32_t lds_bytes = 0;

  std::vector<ByteRange> arrays;          ///< Parts of LDS that no instruction reaches across.
  std::vector<LayoutProposal> proposals;  ///< Best first. The identity, if nothing is better.
  std::int64_t lost_cycles_left = 0;      ///< To conflicts and misalignment, with the chosen proposals.
  std::vector<std::string> assumptions;

  /// True for a proposal that is a chosen one again, for a part of its range.
  bool repeats_chosen(const LayoutProposal& proposal) const;

  /// `access` as it would be with the chosen proposals.
  LdsAccess rearranged(LdsAccess access) const;
};

struct LayoutOptions {
  int element_bytes = 0;     ///< For Triton's parameters. 0: the narrowest access if that is at most 4, else 2.
  bool predict_gain = true;  ///< Time the launch as it is, and with each of the best proposals.
  EngineOptions engine;
};

/// A kernel, with one job for each GPU. Code for another target than its GPU's lends only its addresses.
LayoutAdvice advise_layout(const std::vector<Job>& jobs, const LayoutOptions& options = {});

/// Each access once, on each machine.
LayoutAdvice advise_layout(const std::vector<Machine>& machines, const std::vector<LdsFormulas>& accesses,
                           const LayoutOptions& options = {});

/// What both are built on. `lds_bytes` is what the workgroup has now.
LayoutAdvice propose_layouts(const std::vector<Machine>& machines, const std::vector<LdsUse>& uses,
                             std::uint32_t lds_bytes, const LayoutOptions& options = {});

}  // namespace cdnasim
