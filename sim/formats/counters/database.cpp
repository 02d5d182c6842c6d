#include "sim/formats/counters/database.h"

#include <array>
#include <cmath>
#include <fstream>
#include <utility>

#include <fmt/core.h>
#include <sqlite3.h>

#include "sim/support/error.h"
#include "sim/support/files.h"

namespace cdnasim::counters {
namespace {

constexpr std::uint64_t kMaxDatabaseBytes = 16384 * kMiB;
constexpr int kMaxValueBytes = 4 * kMiB;

/// Reading a row takes fewer steps than this for each of its bytes, unless the file's pages form a loop.
constexpr int kStepsPerByte = 4, kStepsPerCheck = 1000;

/// Only a URI can say that the file is immutable, which keeps SQLite from locking it or recovering a journal.
std::string immutable_uri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const unsigned char letter : std::filesystem::absolute(file).string())
    uri += letter == '/' ? "/" : fmt::format("%{:02X}", letter);
  return uri + "?immutable=1";
}

std::string quoted_name(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(sqlite3_mprintf("\"%w\"", name.c_str()), sqlite3_free);
  return text.get();
}

}  // namespace

bool is_database(const std::filesystem::path& file) {
  std::array<char, 15> start{};
  if (std::error_code ignored; is_regular_file(file, ignored)) std::ifstream(file).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()) == "SQLite format 3";
}

Database::Database(std::filesystem::path file) : file_(std::move(file)), connection_(nullptr, sqlite3_close) {
  std::error_code error;
  const std::uint64_t bytes = file_size(file_, error);
  if (error) throw InputError(file_, 0, "cannot read: " + error.message());
  if (bytes > kMaxDatabaseBytes)
    throw InputError(file_, 0, fmt::format("over the limit of {} MiB", kMaxDatabaseBytes / kMiB));
  for (const char* ending : {"-journal", "-wal"}) {
    if (std::filesystem::file_size(file_.string() + ending, error) == 0 || error) continue;
    throw InputError(file_, 0,
                     fmt::format("it has a {} file, so it is still being written or was left unfinished", ending));
  }

  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(immutable_uri(file_).c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw InputError(file_, 0, fmt::format("cannot read: {}", sqlite3_errstr(status)));
  for (const int off : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_DQS_DML})
    sqlite3_db_config(opened, off, 0, nullptr);
  sqlite3_drop_modules(opened, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
  checks_left_ = static_cast<std::int64_t>(bytes * kStepsPerByte / kStepsPerCheck);
  sqlite3_progress_handler(
      opened, kStepsPerCheck, [](void* left) { return --*static_cast<std::int64_t*>(left) < 0 ? 1 : 0; },
      &checks_left_);
  sqlite3_exec(opened, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr);
}

void Database::select(const std::string& columns, const std::string& table,
                      const std::function<void(const Row&)>& visit) {
  const std::string query = fmt::format("SELECT {} FROM {}", columns, quoted_name(table));
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (status == SQLITE_OK) {
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit({*this, prepared});
  }
  if (status != SQLITE_DONE) fail(sqlite3_errmsg(connection_.get()));
}

void Database::fail(const std::string& cause) const {
  throw InputError(file_, 0, fmt::format("the database is damaged or cut short: {:.200}", cause));
}

std::string Database::Row::text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement, column);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

std::int64_t Database::Row::count(int column) const {
  if (sqlite3_column_type(statement, column) != SQLITE_INTEGER || sqlite3_column_int64(statement, column) < 0)
    database.fail(fmt::format("{} is '{:.40}', not a count", sqlite3_column_name(statement, column), text(column)));
  return sqlite3_column_int64(statement, column);
}

double Database::Row::number(int column) const {
  const int type = sqlite3_column_type(statement, column);
  const double value = sqlite3_column_double(statement, column);
  if ((type != SQLITE_INTEGER && type != SQLITE_FLOAT) || !std::isfinite(value) || value < 0) {
    database.fail(fmt::format("{} is '{:.40}', where a number of zero or more is expected",
                              sqlite3_column_name(statement, column), text(column)));
  }
  return value;
}

bool Database::Row::is_null(int column) const { return sqlite3_column_type(statement, column) == SQLITE_NULL; }

}  // namespace cdnasim::counters
