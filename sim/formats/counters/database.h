// An SQLite file that is only read, and is not trusted.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace cdnasim::counters {

bool is_database(const std::filesystem::path& file);

/// Takes no lock and makes no file. Views do not run, and a query may take only so many steps for each byte of the
/// file. Everything here throws InputError, with the file's name.
class Database {
 public:
  /// Columns count from 0.
  struct Row {
    const Database& database;
    sqlite3_stmt* statement;

    std::string text(int column) const;
    std::int64_t count(int column) const;  ///< A whole number of zero or more.
    double number(int column) const;       ///< Finite, and zero or more.
    bool is_null(int column) const;
  };

  explicit Database(std::filesystem::path file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  void select(const std::string& columns, const std::string& table, const std::function<void(const Row&)>& visit);

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::int64_t checks_left_ = 0;
};

}  // namespace cdnasim::counters
