// The table of vector operations, which the files in rows/ fill by family.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "sim/exec/alu/lane_kernel.h"

namespace cdnasim::alu {

class VectorTable {
 public:
  /// Null if there is no such row. The table is built by the first call.
  static const VectorOperation* find(const std::string& mnemonic);

  template <class Row>
  void add(std::string_view mnemonic, Row, Traits traits = 0, U32 control = 0) {
    insert(mnemonic, LaneKernel<Row>::operation(), traits, control);
  }

  /// Another mnemonic for an earlier row, with these traits instead. If it prints one source fewer, the last source
  /// is its destination.
  void alias(std::string_view mnemonic, const std::string& original, Traits traits = 0);

  void insert(std::string_view mnemonic, VectorOperation operation, Traits traits = 0, U32 control = 0);

 private:
  std::unordered_map<std::string, VectorOperation> operations_;
};

void add_integer_rows(VectorTable& t);
void add_bitwise_rows(VectorTable& t);
void add_comparison_rows(VectorTable& t);
void add_float_rows(VectorTable& t);
void add_division_rows(VectorTable& t);
void add_transcendental_rows(VectorTable& t);
void add_conversion_rows(VectorTable& t);
void add_narrow_float_rows(VectorTable& t);
void add_packed_rows(VectorTable& t);

}  // namespace cdnasim::alu
