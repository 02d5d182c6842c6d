// Writes databases for tests, with the tables and columns of rocpd's schema 3 that hold dispatches and counters.
#pragma once

#include <filesystem>
#include <string>

#include <fmt/core.h>
#include <sqlite3.h>

#include "sim/support/error.h"

namespace cdnasim::testing {

inline void run_sql(const std::filesystem::path& file, const std::string& statements) {
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  const std::string all = "PRAGMA page_size = 512; PRAGMA synchronous = OFF;" + statements;
  const int status = sqlite3_exec(database, all.c_str(), nullptr, nullptr, nullptr);
  const std::string message = sqlite3_errmsg(database);
  sqlite3_close(database);
  if (status != SQLITE_OK) throw InputError(file, 0, message);
}

/// A process that fills a buffer and then copies it twice on the second of two GPUs. TCC_HIT has a row for each of two
/// instances.
inline void add_rocpd_process(const std::filesystem::path& file, const std::string& uuid = "_0a_1b") {
  run_sql(file, fmt::format(R"sql(
CREATE TABLE rocpd_metadata{0} (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);
INSERT INTO rocpd_metadata{0} VALUES (1, 'schema_version', '3'), (2, 'uuid', '{0}');
CREATE TABLE rocpd_info_agent{0} (id INTEGER PRIMARY KEY, type TEXT, name TEXT, product_name TEXT, extdata JSONB);
INSERT INTO rocpd_info_agent{0} VALUES (0, 'CPU', 'EPYC', 'EPYC', '{{"cu_count":96}}'),
  (1, 'GPU', 'gfx90a', 'AMD Instinct MI210', '{{"cu_count":104}}'),
  (2, 'GPU', 'gfx942', 'AMD Instinct MI325X', '{{"id":{{"handle":7}},"cu_count":304}}');
CREATE TABLE rocpd_info_kernel_symbol{0} (id INTEGER PRIMARY KEY, kernel_name TEXT, display_name TEXT);
INSERT INTO rocpd_info_kernel_symbol{0} VALUES (4, '__amd_rocclr_fillBufferAligned.kd', '__amd_rocclr_fillBufferAligned'),
  (9, '_Z7vecCopyPdS_.kd', 'vecCopy(double*, double*)');
CREATE TABLE rocpd_kernel_dispatch{0} (id INTEGER PRIMARY KEY, agent_id INTEGER, kernel_id INTEGER,
  dispatch_id INTEGER, "start" BIGINT, "end" BIGINT, workgroup_size_x INTEGER, workgroup_size_y INTEGER,
  workgroup_size_z INTEGER, grid_size_x INTEGER, grid_size_y INTEGER, grid_size_z INTEGER, event_id INTEGER);
INSERT INTO rocpd_kernel_dispatch{0} VALUES (1, 2, 4, 1, 9100000000000001, 9100000000003001, 256, 1, 1, 512, 1, 1, 11),
  (2, 2, 9, 2, 9100000000010001, 9100000000016501, 256, 1, 1, 1048576, 1, 1, 12),
  (3, 2, 9, 3, 9100000000020001, 9100000000025501, 256, 1, 1, 1048576, 1, 1, 13);
CREATE TABLE rocpd_info_pmc{0} (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO rocpd_info_pmc{0} VALUES (301, 'TCC_HIT'), (302, 'OccupancyPercent'), (303, 'VALUUtilization');
CREATE TABLE rocpd_pmc_event{0} (id INTEGER PRIMARY KEY, event_id INTEGER, pmc_id INTEGER, value REAL);
INSERT INTO rocpd_pmc_event{0} VALUES (1, 11, 301, 5), (2, 12, 301, 30000), (3, 13, 301, 7), (4, 12, 301, 35536),
  (5, 12, 302, 41.5), (6, 12, 303, NULL);
)sql",
                            uuid));
}

}  // namespace cdnasim::testing
