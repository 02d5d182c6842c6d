#include <fmt/format.h>

#include "model/machine/machine_file.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

const std::vector<WhatIf>& what_ifs() {
  static const std::vector<WhatIf> kWhatIfs{
      {"no-lds-conflicts",
       "no LDS access conflicts or is misaligned",
       {"lds.conflict_cycles=0", "lds.misaligned_cycles=0"}},
      {"perfect-l2", "every L2 lookup hits", {"l2.always_hits=true"}},
      {"warm-caches",
       "the same launch has just run",
       {"instruction_cache.starts_warm=true", "l2.starts_warm=true", "llc.starts_warm=true"}},
      {"perfect-fetch",
       "instruction fetch never stalls",
       {"instruction_cache.always_hits=true", "fetch.latency=0", "fetch.interval=0"}},
      {"no-lds-latency", "LDS answers as soon as its banks have", {"lds.latency=0", "lds.write_latency=0"}},
      {"double-mfma", "the matrix units are twice as fast", {"mfma.pass=2"}},
      {"code-fits-cache", "the instruction cache always hits", {"instruction_cache.always_hits=true"}},
      {"no-set-camping", "strides spread over all the L1's sets", {"l1.hashes_sets=true"}},
      {"no-spills", "scratch memory costs nothing", {"mend.spills=true"}},
      {"combined-atomics", "atomics never leave the CU", {"mend.atomics=true"}},
      {"no-fences", "fences cost nothing", {"mend.fences=true"}},
      {"coalesced", "scattered accesses are dense", {"mend.coalesces=true"}},
      {"half-loads", "the kernel loads half as much, as with a tile of twice the sides", {"mend.halves_loads=true"}},
      {"early-loads", "loads are issued so early that no wave waits for them", {"mend.loads_early=true"}},
      {"more-occupancy", "a CU holds one more workgroup", {"mend.occupancy=true"}},
      {"longest-first", "the longest workgroups start first", {"mend.longest_first=true"}},
      {"xcd-remap", "each XCD takes one run of consecutive workgroups", {"mend.xcd_run=1000000000"}},
      {"row-groups", "workgroups walk down bands of 8 rows of the grid", {"mend.group_rows=8"}},
  };
  return kWhatIfs;
}

const WhatIf& what_if_named(const std::string& name) {
  std::vector<std::string> names;
  for (const WhatIf& what_if : what_ifs()) {
    if (what_if.name == lower_case(name)) return what_if;
    names.push_back(what_if.name);
  }
  throw InputError(fmt::format("unknown what-if '{}': choose {}", name, fmt::join(names, ", ")));
}

}  // namespace cdnasim
