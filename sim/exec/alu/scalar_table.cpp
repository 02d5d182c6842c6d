#include "sim/exec/alu/scalar_table.h"

#include "sim/exec/alu/families.h"

namespace cdnasim::alu {

void ScalarTable::insert(std::string_view mnemonic, const ScalarOperation& operation) {
  operations.emplace(mnemonic, operation);
}

Computation bind_scalar(const Instruction& instruction) {
  static const ScalarTable kTable = [] {
    ScalarTable table;
    add_scalar_rows(table);
    return table;
  }();
  const auto found = kTable.operations.find(instruction.mnemonic);
  if (found == kTable.operations.end()) return {};
  const ScalarOperation& operation = found->second;

  ScalarOperands operands;
  if (operation.result.number != Type::Number::Flag) {
    operands.destination = register_at(instruction, 0, Operand::Kind::Scalar, operation.result.dwords());
  }
  // The sources are the last operands, so a row that takes them all reads its own destination.
  const std::size_t count = operation.sources[1].number == Type::Number::None ? 1 : 2;
  for (std::size_t i = 0; i < count; ++i) {
    operands.sources[i] = uniform_at(instruction, instruction.operands.size() - count + i, operation.sources[i]);
  }
  return [run = operation.run, operands](WaveState& wave) { run(operands, wave); };
}

}  // namespace cdnasim::alu
