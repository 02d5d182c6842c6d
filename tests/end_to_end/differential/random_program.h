// Seeded random programs in the C++ that harness.hip completes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cdnasim::testing {

inline constexpr int kStatements = 40;

struct RandomPrograms {
  std::string source;                   ///< Defines run_program.
  std::vector<std::string> statements;  ///< One for each row of the output.
};

RandomPrograms random_programs(std::uint64_t seed, int count);

}  // namespace cdnasim::testing
