// The table of scalar operations. A row is a lambda, whose signature gives the types of the operands.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <utility>

#include "sim/exec/alu/operands.h"

namespace cdnasim::alu {

struct ScalarOperands {
  std::array<Uniform, 2> sources;
  int destination = 0;
};

struct ScalarOperation {
  void (*run)(const ScalarOperands&, WaveState&) = nullptr;
  Type result;
  std::array<Type, 2> sources;
};

/// A result that also sets SCC, to whether it is not zero.
template <class T>
struct Tested {
  static constexpr Type kType = type_of<T>();
  T value;
};
template <class T>
Tested(T) -> Tested<T>;

/// A row takes its sources and then, if it needs SCC or EXEC, the wave. A bool result goes to SCC.
template <class Row, class Signature = decltype(&Row::operator())>
struct ScalarRow;

template <class Row, class Result, class... Parameters>
struct ScalarRow<Row, Result (Row::*)(Parameters...) const> {
  template <class T>
  static T argument(const Uniform* source, WaveState& wave) {
    if constexpr (std::is_reference_v<T>) {
      return wave;
    } else {
      return static_cast<T>(source->read(wave, sizeof(T) == 8));
    }
  }

  template <class T>
  static void write(T result, int destination, WaveState& wave) {
    if constexpr (std::is_class_v<T>) {
      wave.scc = result.value != 0;
      write(result.value, destination, wave);
    } else if constexpr (std::is_same_v<T, bool>) {
      wave.scc = result;
    } else if constexpr (sizeof(T) == 8) {
      wave.set_scalar_pair(destination, result);
    } else {
      wave.scalars[destination] = result;
    }
  }

  static void run(const ScalarOperands& operands, WaveState& wave) {
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      write(Row{}(argument<Parameters>(operands.sources.data() + kIndex, wave)...), operands.destination, wave);
    }(std::index_sequence_for<Parameters...>{});
  }

  static constexpr ScalarOperation operation() {
    const std::array<Type, 3> types{
        type_of<std::conditional_t<std::is_reference_v<Parameters>, void, Parameters>>()...};
    return {run, type_of<Result>(), {types[0], types[1]}};
  }
};

struct ScalarTable {
  template <class Row>
  void add(std::string_view mnemonic, Row) {
    insert(mnemonic, ScalarRow<Row>::operation());
  }
  void insert(std::string_view mnemonic, const ScalarOperation& operation);

  std::unordered_map<std::string, ScalarOperation> operations;
};

void add_scalar_rows(ScalarTable& table);

}  // namespace cdnasim::alu
