// The names of a process's tables end in its UUID, and a merged database has a set for each process. The tables are
// read one after another and joined here, so that the time is linear in the size of the file.
#include "sim/formats/counters/rocpd.h"

#include <set>
#include <unordered_map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/formats/counters/database.h"
#include "sim/formats/counters/devices.h"
#include "sim/formats/counters/dispatch_list.h"
#include "sim/launch/kernel_name.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::counters {
namespace {

using Row = Database::Row;

const std::string kDispatchTable = "rocpd_kernel_dispatch";
constexpr std::int64_t kNewestSchema = 3;

/// The text is all that rocprofiler-sdk knows about an agent.
int cu_count_in(const std::string& json) {
  const auto agent = nlohmann::json::parse(json, nullptr, false);
  const bool known = agent.contains("cu_count") && agent["cu_count"].is_number_unsigned();
  return known ? agent["cu_count"].get<std::uint16_t>() : 0;
}

class ProcessTables {
 public:
  ProcessTables(Database& database, const std::filesystem::path& file, std::string uuid)
      : database_(database), file_(file), uuid_(std::move(uuid)) {}

  void read(DispatchList& list, DeviceDescription& device) {
    check_version();
    database_.select("id, kernel_name", "rocpd_info_kernel_symbol" + uuid_,
                     [&](const Row& row) { symbols_[row.count(0)] = row.text(1); });
    read_dispatches(list);
    database_.select("id, product_name, name, extdata", "rocpd_info_agent" + uuid_, [&](const Row& row) {
      if (agents_.contains(row.count(0)))
        add_device(device, {row.text(1), lower_case(row.text(2)), cu_count_in(row.text(3))}, file_);
    });
    if (!sums_.empty()) read_counters();
  }

 private:
  void check_version() const {
    database_.select("tag, value", "rocpd_metadata" + uuid_, [&](const Row& row) {
      const std::string version = row.text(1);
      if (row.text(0) != "schema_version" || parse_integer(split(version, '.').front()) <= kNewestSchema) return;
      throw InputError(file_, 0,
                       fmt::format("rocpd schema {:.20} is newer than schema {}, which this version reads; "
                                   "`rocpd convert --output-format csv` gives files that it can read",
                                   version, kNewestSchema));
    });
  }

  void read_dispatches(DispatchList& list) {
    constexpr auto kColumns =
        "dispatch_id, kernel_id, agent_id, event_id, start, \"end\", grid_size_x, grid_size_y, grid_size_z, "
        "workgroup_size_x, workgroup_size_y, workgroup_size_z";
    constexpr int kGrid = 6, kBlock = 9;
    database_.select(kColumns, kDispatchTable + uuid_, [&](const Row& row) {
      ProfiledDispatch dispatch{{row.count(0), kernel_name(row.count(1))}};
      for (int axis = 0; axis < 3; ++axis) {
        dispatch.grid.push_back(row.count(kGrid + axis));
        dispatch.block.push_back(row.count(kBlock + axis));
      }
      const std::int64_t nanoseconds = row.count(5) - row.count(4);
      if (nanoseconds < 0) database_.fail(fmt::format("dispatch {} ends before it starts", dispatch.id));
      dispatch.timed = nanoseconds > 0;
      if (dispatch.timed) dispatch.time_us = static_cast<double>(nanoseconds) / 1000;
      CounterSums* sums = list.add(std::move(dispatch), uuid_);
      if (sums != nullptr) agents_.insert(row.count(2));
      if (sums != nullptr && !row.is_null(3)) sums_[row.count(3)] = sums;
    });
  }

  /// A library has thousands of symbols, of which few are launched.
  const std::string& kernel_name(std::int64_t id) {
    const auto [name, is_new] = names_.try_emplace(id);
    if (is_new) name->second = symbols_.contains(id) ? plain_kernel_name(symbols_[id]) : "unknown_kernel";
    return name->second;
  }

  /// There is a row for each instance of a block.
  void read_counters() {
    std::unordered_map<std::int64_t, std::string> names;
    // These ids are handles, which may have any bit set.
    const auto id_in = [](const Row& row, int column) { return parse_integer(row.text(column)).value_or(0); };
    database_.select("id, name", "rocpd_info_pmc" + uuid_, [&](const Row& row) { names[id_in(row, 0)] = row.text(1); });
    database_.select("event_id, pmc_id, value", "rocpd_pmc_event" + uuid_, [&](const Row& row) {
      const auto sums = row.is_null(0) ? sums_.end() : sums_.find(row.count(0));
      // SQLite stores a metric of 0 / 0 as null.
      if (sums == sums_.end() || row.is_null(2)) return;
      const auto name = names.find(id_in(row, 1));
      if (name == names.end()) database_.fail("no counter has the id " + row.text(1));
      sums->second->add(name->second, {row.number(2)});
    });
  }

  Database& database_;
  const std::filesystem::path& file_;
  std::string uuid_;
  std::unordered_map<std::int64_t, std::string> symbols_, names_;
  std::unordered_map<std::int64_t, CounterSums*> sums_;  ///< Of the wanted dispatches, by their events.
  std::set<std::int64_t> agents_;                        ///< That ran those.
};

}  // namespace

CounterProfile read_rocpd(const std::filesystem::path& file, const DispatchFilter& wanted) {
  Database database(file);
  std::set<std::string> uuids;
  database.select("type, name", "sqlite_master", [&](const Row& row) {
    const std::string name = row.text(1);
    if (row.text(0) == "table" && name.starts_with(kDispatchTable)) uuids.insert(name.substr(kDispatchTable.size()));
  });
  if (uuids.empty()) throw InputError(file, 0, "not a database of rocprofv3: it has no table " + kDispatchTable);
  CounterProfile profile{.tool = "rocprofv3"};
  DispatchList list(wanted);
  for (const std::string& uuid : uuids) ProcessTables(database, file, uuid).read(list, profile.device);
  profile.dispatches = std::move(list).finish();
  return profile;
}

}  // namespace cdnasim::counters
