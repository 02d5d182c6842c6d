#pragma once

#include <string>
#include <vector>

#include "model/machine/basics.h"

namespace cdnasim {

struct Machine;

/// One value of a machine, with where it comes from.
struct MachineValue {
  std::string key;  ///< "lds.size"
  std::string value;
  std::string unit;
  std::string grade;  ///< measured, documented, fitted or assumed; "given" for the user's own.
  std::string source;
};

/// Loads a product by name, or a TOML file, and applies `settings` of the form KEY=VALUE. Throws InputError.
Machine load_machine(const std::string& gpu, const std::vector<std::string>& settings = {});

/// Every value of the machine that load_machine would return.
std::vector<MachineValue> list_machine_values(const std::string& gpu, const std::vector<std::string>& settings = {});

std::vector<std::string> product_names();
std::string default_product(Target target);

/// A question that is answered by changing machine values.
struct WhatIf {
  std::string name;  ///< "no-lds-conflicts"
  std::string description;
  std::vector<std::string> settings;
};

const std::vector<WhatIf>& what_ifs();

/// Throws InputError for an unknown name.
const WhatIf& what_if_named(const std::string& name);

}  // namespace cdnasim
