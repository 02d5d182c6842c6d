#include "sim/tools/replay/replay_settings.h"

#include <algorithm>
#include <initializer_list>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

std::vector<std::string> starting_with(std::vector<std::string> settings,
                                       std::initializer_list<std::string_view> prefixes) {
  std::erase_if(settings, [&](const std::string& setting) {
    return std::ranges::none_of(prefixes, [&](auto prefix) { return lower_case(trim(setting)).starts_with(prefix); });
  });
  return settings;
}

/// Those that act only on where an access goes.
std::vector<std::string> settings_for_addresses(const std::vector<std::string>& settings) {
  return starting_with(
      settings, {"lds.conflict_cycles", "lds.misaligned_cycles", "lds.merges_narrow_writes", "lds.read", "lds.write_b",
                 "l1.hashes_sets", "l2.dirty_bytes", "tlb.entries", "host."});
}

}  // namespace

std::vector<std::string> requested_settings(const ReplayRequest& request) {
  std::vector<std::string> settings = request.settings;
  for (const std::string& name : request.what_ifs)
    std::ranges::copy(what_if_named(name).settings, std::back_inserter(settings));
  return settings;
}

std::vector<std::string> settings_needing_model(const ReplayRequest& request) {
  const std::vector<std::string> all = requested_settings(request);
  auto settings = starting_with(
      all, {"l1.latency", "scalar_cache.", "tlb.", "l2.", "fabric.", "llc.", "hbm.", "host.", "partition."});
  // A saved trace's delays include the waits for room in its L1.
  const auto room = starting_with(all, {"l1.sets", "l1.ways", "l1.hashes_sets", "l1.bytes_in_flight"});
  if (!room.empty() && is_saved_trace(request.trace)) settings.insert(settings.end(), room.begin(), room.end());
  return settings;
}

void explain_settings(const ReplayRequest& request, const std::vector<std::string>& assumed, bool has_addresses,
                      Replay& replay) {
  std::vector<std::string>& assumptions = replay.predicted.assumptions;
  std::vector<std::string> left = requested_settings(request);
  const auto set_aside = [&](const std::vector<std::string>& idle, std::string_view reason) {
    if (idle.empty()) return;
    assumptions.push_back(fmt::format("No effect: {}. {}", joined(idle), reason));
    for (const std::string& setting : idle) {
      replay.idle_settings.push_back(setting);
      std::erase(left, setting);
    }
  };
  if (replay.memory == MemoryTiming::Recorded) {
    set_aside(settings_needing_model(request),
              "Recorded latencies do not follow the memory's values; use --memory model.");
  } else if (!request.memory) {
    assumptions.push_back(
        fmt::format("Memory is modelled because of {}. To see what that is worth, compare with --memory model alone.",
                    joined(settings_needing_model(request))));
  }
  if (!has_addresses) set_aside(settings_for_addresses(left), "The trace has no addresses; --launch supplies them.");
  std::vector<std::string> already = starting_with(left, {"l2.starts_warm", "llc.starts_warm"});
  std::erase_if(already, [&](const std::string& setting) { return std::ranges::count(assumed, setting) == 0; });
  set_aside(already, "The replay starts from that anyway; set false instead for cold caches.");
}

}  // namespace cdnasim
