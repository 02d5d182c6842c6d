#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {

bool host_has_avx2() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("f16c");
#else
  return false;
#endif
}

const VectorOperation* VectorTable::find(const std::string& mnemonic) {
  static const VectorTable kTable = [] {
    VectorTable table;
    for (const auto add_rows :
         {add_integer_rows, add_bitwise_rows, add_comparison_rows, add_float_rows, add_division_rows,
          add_transcendental_rows, add_conversion_rows, add_narrow_float_rows, add_packed_rows}) {
      add_rows(table);
    }
    return table;
  }();
  const auto found = kTable.operations_.find(mnemonic);
  return found != kTable.operations_.end() ? &found->second : nullptr;
}

void VectorTable::alias(std::string_view mnemonic, const std::string& original, Traits traits) {
  insert(mnemonic, operations_.at(original), traits);
}

void VectorTable::insert(std::string_view mnemonic, VectorOperation operation, Traits traits, U32 control) {
  operation.traits = traits;
  operation.control = control;
  operations_.emplace(mnemonic, operation);
}

}  // namespace cdnasim::alu
