#include <map>

#include "sim/formats/counters/profile.h"
#include "tests/support/error_message.h"
#include "tests/support/rocpd_file.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

class RocpdFolder : public testing::ScratchFolder {
 public:
  RocpdFolder() { testing::add_rocpd_process(file); }

  CounterProfile copies() const {
    return read_counter_profile(path(), [](const DispatchIdentity& dispatch) { return dispatch.kernel == "vecCopy"; });
  }

  std::string refusal() const {
    return testing::error_message([&] { copies(); });
  }

  std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path()))
      files[entry.path().filename()] = read_file(entry.path(), kMiB);
    return files;
  }

  /// With the characters that mean something in a URI.
  const std::filesystem::path file = path() / "a b?#%41_results.db";
};

TEST_CASE("a rocpd database gives its dispatches, their counters and their GPU") {
  const CounterProfile profile = RocpdFolder().copies();
  CHECK(profile.tool == "rocprofv3");
  CHECK(profile.device.name == "AMD Instinct MI325X");
  CHECK(profile.device.target == "gfx942");
  CHECK(profile.device.cus == 304);
  REQUIRE(profile.dispatches.size() == 2);
  const ProfiledDispatch& first = profile.dispatches[0];
  CHECK(first.id == 2);
  CHECK(first.grid == std::vector<std::uint64_t>{1048576, 1, 1});
  CHECK(first.time_us == 6.5);
  CHECK(first.counters.size() == 2);
  CHECK(first.counters.at("TCC_HIT").value == 65536);
  CHECK(first.counters.at("OccupancyPercent").value == 41.5);
  CHECK(profile.dispatches[1].counters.at("TCC_HIT").value == 7);
}

TEST_CASE("each process of a database is a recording, and a run is not read twice") {
  const RocpdFolder folder;
  testing::add_rocpd_process(folder.file, "_2c");
  const CounterProfile merged = folder.copies();
  REQUIRE(merged.dispatches.size() == 4);
  CHECK(merged.dispatches[1].recording != merged.dispatches[2].recording);
  folder.write("a b?#%41_kernel_trace.csv",
               "Agent_Id,Dispatch_Id,Kernel_Name,Grid_Size,Workgroup_Size\n2,2,vecCopy,64,64\n");
  CHECK(folder.copies().dispatches.size() == 1);
}

TEST_CASE("reading a database changes and makes no file, also in WAL mode") {
  const RocpdFolder folder;
  testing::run_sql(folder.file, "PRAGMA journal_mode = WAL");
  const auto before = folder.contents();
  CHECK(folder.copies().dispatches.size() == 2);
  CHECK(folder.contents() == before);
}

TEST_CASE("a damaged, foreign, unfinished or oversized database is refused by name") {
  const auto refusal = [](const std::string& change) {
    const RocpdFolder folder;
    testing::run_sql(folder.file, change);
    return folder.refusal();
  };
  CHECK_CONTAINS(refusal("DROP TABLE rocpd_kernel_dispatch_0a_1b"), "_results.db: not a database of rocprofv3");
  CHECK_CONTAINS(refusal("DELETE FROM rocpd_kernel_dispatch_0a_1b"), "holds no dispatches");
  CHECK_CONTAINS(refusal("UPDATE rocpd_metadata_0a_1b SET value = '4.1.0'"), "schema 4.1.0 is newer");
  CHECK_CONTAINS(refusal("UPDATE rocpd_kernel_dispatch_0a_1b SET grid_size_x = 'many'"), "grid_size_x is 'many'");
  CHECK_CONTAINS(refusal("UPDATE rocpd_kernel_dispatch_0a_1b SET \"end\" = 0"), "ends before it starts");
  CHECK_CONTAINS(refusal("UPDATE rocpd_kernel_dispatch_0a_1b SET agent_id = id - 1"), "different GPUs");
  CHECK_CONTAINS(refusal("DELETE FROM rocpd_info_pmc_0a_1b"), "no counter has the id 301");
  CHECK_CONTAINS(refusal("DROP TABLE rocpd_info_pmc_0a_1b; CREATE VIEW rocpd_info_pmc_0a_1b AS WITH RECURSIVE "
                         "n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT id, 'x' AS name FROM n"),
                 "_results.db: the database is damaged");

  const RocpdFolder folder;
  const std::filesystem::path journal = folder.write(folder.file.filename().string() + "-journal", "x");
  CHECK_CONTAINS(folder.refusal(), "still being written");
  std::filesystem::remove(journal);
  std::filesystem::resize_file(folder.file, std::filesystem::file_size(folder.file) - 600);
  CHECK_CONTAINS(folder.refusal(), "_results.db: the database is damaged or cut short");
  std::filesystem::resize_file(folder.file, 20000 * kMiB);
  CHECK_CONTAINS(folder.refusal(), "_results.db: over the limit of 16384 MiB");
}

}  // namespace
}  // namespace cdnasim
