#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

/// A C integer expression over named variables, evaluated in 64 bits.
class Formula {
 public:
  /// Throws InputError, with the column, for bad syntax or a name that is not among `variables`.
  Formula(std::string_view text, const std::vector<std::string>& variables);

  /// `values` follow the order of the variables. Throws InputError on division by zero or a shift out of range.
  std::int64_t operator()(std::span<const std::int64_t> values) const;
  std::int64_t operator()(std::int64_t value) const { return (*this)(std::span(&value, 1)); }

  const std::string& text() const { return text_; }

 private:
  class Parser;

  struct Node {
    int operation;
    std::int64_t value;
    int operands[3];
  };

  std::int64_t evaluate(int node, std::span<const std::int64_t> values) const;

  std::string text_;
  std::vector<Node> nodes_;
};

}  // namespace cdnasim
