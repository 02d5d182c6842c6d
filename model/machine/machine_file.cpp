#include "model/machine/machine_file.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "model/machine/machine_keys.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/installation.h"
#include "sim/support/parse_toml.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;
constexpr int kLongestBaseChain = 8;
constexpr std::size_t kLongestKey = 64;
constexpr std::array<std::string_view, 5> kGrades{"measured", "documented", "fitted", "assumed", "given"};

fs::path configs_folder() { return data_folder() / "configs"; }

/// A shipped machine by name, or a file relative to `folder`.
fs::path find_machine_file(const std::string& gpu, const fs::path& folder) {
  if (lower_case(gpu).ends_with(".toml") || contains(gpu, "/")) return folder / gpu;
  fs::path shipped = configs_folder() / (lower_case(gpu) + ".toml");
  if (std::error_code ignored; fs::exists(shipped, ignored)) return shipped;
  throw InputError(fmt::format("unknown GPU '{}': choose {} or a .toml file", gpu, fmt::join(product_names(), ", ")));
}

std::string text_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  return node.value_or(node.is_array() ? "a list" : "a table or date");
}

/// Cuts the machine down to the part that one partition shows as a device.
void apply_partitions(Machine& machine) {
  MemoryValues& memory = machine.memory;
  const auto [compute, regions] = memory.partition;
  if (machine.device.xcds % compute != 0) {
    throw InputError(fmt::format("partition.compute = {} does not divide the {} XCDs", compute, machine.device.xcds));
  }
  if (regions > compute || memory.llc.channels % regions != 0) {
    throw InputError(fmt::format("partition.memory = {} must divide the {} channels and not exceed partition.compute",
                                 regions, memory.llc.channels));
  }
  machine.device.xcds /= compute;
  memory.llc.channels /= regions;
  memory.llc.gb_per_s /= regions;
  memory.hbm.peak_gb_per_s /= regions;
  memory.hbm.gib /= regions;
}

/// Each value is in its range, but their product sets how much of the host's memory the tags take.
void check_cache_sizes(const Machine& machine, const fs::path& file) {
  constexpr std::int64_t kMostLines = 4096 * kMiB / kLineBytes;
  const MemoryValues& memory = machine.memory;
  const auto lines = [](std::int64_t copies, const auto& cache) { return copies * cache.sets * cache.ways; };
  const std::int64_t total = lines(machine.cus(), memory.l1) + lines(memory.llc.channels, memory.llc) +
                             lines(machine.device.xcds * memory.l2.channels, memory.l2);
  if (total <= kMostLines) return;
  throw InputError(file, 0,
                   fmt::format("the caches hold {} MiB in all, over the limit of {} MiB", total * kLineBytes / kMiB,
                               kMostLines * kLineBytes / kMiB));
}

/// Applies files, from the architecture's to the user's, and then settings.
class MachineReader {
 public:
  MachineReader(const std::string& gpu, const std::vector<std::string>& settings) {
    const fs::path file = find_machine_file(gpu, {});
    read(file, 0);
    machine_.name = file.stem();
    for (const std::string& setting : settings) apply_setting(setting);
    for (const MachineKey& key : keys_) {
      if (!values_.contains(key.name) && key.optional &&
          file != find_machine_file(default_product(machine_.target), {}))
        assign(usual_value(key.name));
      if (values_.contains(key.name)) continue;
      throw InputError(file, 0, fmt::format("no value for {}; build on a product with base = \"mi300x\"", key.name));
    }
    apply_partitions(machine_);
    check_cache_sizes(machine_, file);
    for (int kind = 0; kind < kLdsClasses; ++kind) {
      machine_.lds.banking[kind].measured =
          values_[section_of(static_cast<LdsClass>(kind)) + ".groups"].grade != "assumed";
    }
  }

  const Machine& machine() const { return machine_; }

  std::vector<MachineValue> values() const {
    std::vector<MachineValue> listed;
    listed.reserve(keys_.size());
    for (const MachineKey& key : keys_) listed.push_back(values_.at(key.name));
    return listed;
  }

 private:
  void read(const fs::path& file, int depth) {
    if (depth > kLongestBaseChain) throw InputError(file, 0, "its chain of base files is circular or longer than 8");
    toml::table table = parse_toml(read_text(file, kMiB), file);
    if (const toml::node* format = table.get("format");
        format != nullptr && text_of(*format) != std::to_string(kFormat)) {
      throw InputError(file, format->source().begin.line,
                       fmt::format("machine format {} is {} format {}, which this version reads", text_of(*format),
                                   format->value_exact<std::int64_t>() > kFormat ? "newer than" : "not", kFormat));
    }
    if (const toml::node* base = table.get("base")) {
      fs::path base_file;
      at(file, *base, [&] { base_file = find_machine_file(text_of(*base), file.parent_path()); });
      read(base_file, depth + 1);
    }
    if (const toml::node* target = table.get("target")) {
      const auto known = target_named(lower_case(text_of(*target)));
      if (!known) throw InputError(file, target->source().begin.line, "target must be " + target_list("or"));
      machine_.target = *known;
    }
    for (const char* key : {"format", "base", "target"}) table.erase(key);
    read_section(file, table, "");
  }

  void read_section(const fs::path& file, const toml::table& section, const std::string& prefix) {
    for (const auto& entry : section) {
      const std::string key = prefix + lower_case(entry.first.str());
      const toml::node& node = entry.second;
      const toml::table* table = node.as_table();
      if (table == nullptr || key.size() > kLongestKey) {
        at(file, node, [&] { assign({key, text_of(node), "", "given", file}); });
      } else if (find_key(key) != nullptr || table->contains("value")) {
        at(file, node, [&] { assign(described_value(key, *table)); });
      } else {
        read_section(file, *table, key + ".");
      }
    }
  }

  static MachineValue described_value(const std::string& key, const toml::table& table) {
    for (const auto& [field, node] : table) {
      if (field == "value" || field == "unit" || field == "grade" || field == "source") continue;
      throw InputError(fmt::format("{} has a field '{}'; expected value, unit, grade and source", key, field.str()));
    }
    if (!table.contains("value")) throw InputError(key + " has no value");
    MachineValue value{key, text_of(*table.get("value")), table["unit"].value_or(""), table["grade"].value_or("given"),
                       table["source"].value_or("")};
    if (std::ranges::find(kGrades, value.grade) == kGrades.end()) {
      throw InputError(fmt::format("the grade of {} must be one of {}", key, fmt::join(kGrades, ", ")));
    }
    return value;
  }

  void apply_setting(const std::string& setting) {
    const auto equals = setting.find('=');
    try {
      if (equals == std::string::npos) throw InputError("expected KEY=VALUE");
      assign({lower_case(trim(setting.substr(0, equals))), std::string(trim(setting.substr(equals + 1))), "", "given",
              "--set"});
    } catch (const InputError& error) {
      throw InputError("--set " + setting, 0, error.what());
    }
  }

  MachineValue usual_value(const std::string& key) const {
    return MachineReader(default_product(machine_.target), {}).values_.at(key);
  }

  /// The first release counted requests in flight as whole lines.
  static void migrate(MachineValue& value) {
    if (value.key != "l1.misses_in_flight") return;
    int lines = 0;
    MachineKey{value.key, &lines, 1, 4096}.assign(value.value);
    value = {"l1.bytes_in_flight", std::to_string(lines * kLineBytes), "", value.grade, value.source};
  }

  void assign(MachineValue value) {
    migrate(value);
    const MachineKey* key = find_key(value.key);
    if (key == nullptr) {
      std::vector<std::string> names;
      names.reserve(keys_.size());
      for (const MachineKey& known : keys_) names.push_back(known.name);
      throw InputError(fmt::format("unknown machine key '{}'{}", value.key, suggestion(value.key, names)));
    }
    key->assign(value.value);
    MachineValue& stored = values_[key->name];
    if (value.unit.empty()) value.unit = stored.unit;
    if (!stored.unit.empty() && value.unit != stored.unit) {
      throw InputError(fmt::format("the unit of {} is {}, not {}", value.key, stored.unit, value.unit));
    }
    stored = std::move(value);
  }

  const MachineKey* find_key(const std::string& name) const {
    const auto found = std::ranges::find(keys_, name, &MachineKey::name);
    return found != keys_.end() ? &*found : nullptr;
  }

  /// Runs `action`, and gives its error the place of `node`.
  template <class Action>
  static void at(const fs::path& file, const toml::node& node, const Action& action) {
    try {
      action();
    } catch (const InputError& error) {
      throw InputError(file, node.source().begin.line, error.what());
    }
  }

  Machine machine_;
  std::vector<MachineKey> keys_ = keys_of(machine_);
  std::map<std::string, MachineValue> values_;
};

}  // namespace

Machine load_machine(const std::string& gpu, const std::vector<std::string>& settings) {
  return MachineReader(gpu, settings).machine();
}

std::vector<MachineValue> list_machine_values(const std::string& gpu, const std::vector<std::string>& settings) {
  return MachineReader(gpu, settings).values();
}

std::vector<std::string> product_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(configs_folder())) {
    if (const std::string name = entry.path().stem(); !name.starts_with("cdna")) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string default_product(Target target) { return std::string(traits_of(target).product); }

}  // namespace cdnasim
