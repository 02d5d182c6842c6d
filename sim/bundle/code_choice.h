// Which code of a program or bundle a GPU runs. The simulator and the runner must take the same.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/bundle/bundle.h"

namespace cdnasim::load {

/// The processor in a target such as "amdgcn-amd-amdhsa--PROCESSOR:xnack-". Empty if there is none.
std::string processor_in(std::string_view target_id);

/// Whether code that was built for `processor` runs on `gpu`: it is the same, or the generic one of its family.
bool runs_on(std::string_view processor, std::string_view gpu);

/// Whether `target_id` asks for no other mode of XNACK or ECC than `gpu` has, which is "PROCESSOR:sramecc+:xnack-" or
/// the processor alone. Those two modes are the usual ones.
bool suits_modes(std::string_view target_id, std::string_view gpu);

/// As the HIP runtime chooses: the GPU's own processor before a generic one, and then the entry that names most of its
/// modes. Code for other modes comes last. Null if no entry runs on that processor.
const BundleEntry* best_entry(const std::vector<BundleEntry>& entries, std::string_view gpu);

/// Visits the bundles of a host's program, library or object file. Throws InputError, naming `file`, if it is damaged
/// or keeps its GPU code in a form that is not read.
void for_each_bundle_in_host_file(const SharedBytes& elf, const std::string& file, const BundleVisitor& visit);

}  // namespace cdnasim::load
