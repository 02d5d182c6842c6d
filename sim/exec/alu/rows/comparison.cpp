// v_cmp and v_cmpx.
#include <span>

#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

// A predicate's position is its truth table: bit 0 for less, 1 for equal, 2 for greater and 3 for unordered.
constexpr std::string_view kIntegerPredicates[] = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
constexpr std::string_view kFloatPredicates[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                                 "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};

template <class T>
bool holds(U32 truth_table, T a, T b) {
  const U32 outcome = a < b ? 1 : a == b ? 2 : a > b ? 4 : 8;
  return (truth_table & outcome) != 0;
}

/// Signalling NaN is 0 and quiet NaN 1; then come the kinds of number in order, from minus infinity to infinity.
template <class T>
int class_of(Real<T> value) {
  const Real<T> magnitude = std::fabs(value);
  const int rank = int{magnitude > 0} + int{magnitude >= kSmallestNormal<T>} + int{std::isinf(value)};
  const int number = std::signbit(value) ? 5 - rank : 6 + rank;
  return std::isnan(value) ? int{!is_signalling(value)} : number;
}

template <class Row>
void add_comparison(VectorTable& t, const std::string& name, Row row, Traits traits, U32 control) {
  t.add("v_cmp_" + name, row, traits, control);
  t.add("v_cmpx_" + name, row, traits | kWritesExec, control);
}

template <class T>
void add_predicates(VectorTable& t, std::span<const std::string_view> predicates, const std::string& type) {
  const auto row = [](T a, T b, Context x) { return holds<Real<T>>(x.control, a, b); };
  for (U32 i = 0; i < predicates.size(); ++i) add_comparison(t, std::string(predicates[i]) + "_" + type, row, 0, i);
}

template <class T>
void add_float_comparisons(VectorTable& t) {
  add_predicates<T>(t, kFloatPredicates, float_name<T>());
  const auto row = [](T a, U32 classes) { return (classes >> class_of<T>(a) & 1) != 0; };
  add_comparison(t, "class_" + float_name<T>(), row, kKeepsInputDenormals, 0);
}

}  // namespace

void add_comparison_rows(VectorTable& t) {
  add_predicates<I16>(t, kIntegerPredicates, "i16");
  add_predicates<U16>(t, kIntegerPredicates, "u16");
  add_predicates<I32>(t, kIntegerPredicates, "i32");
  add_predicates<U32>(t, kIntegerPredicates, "u32");
  add_predicates<I64>(t, kIntegerPredicates, "i64");
  add_predicates<U64>(t, kIntegerPredicates, "u64");
  add_float_comparisons<F16>(t);
  add_float_comparisons<F32>(t);
  add_float_comparisons<F64>(t);
}

}  // namespace cdnasim::alu
