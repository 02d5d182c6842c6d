// The pieces of JSON that several reports share.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/report/report.h"

namespace cdnasim {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 are replaced.
inline std::string dumped(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The keys of `object`, then those of `more`.
inline Json merged(Json object, const Json& more) {
  object.update(more);
  return object;
}

/// A whole report: `object`, with "schema" first.
inline std::string json_document(const Json& object) { return dumped(merged({{"schema", 1}}, object), 2) + "\n"; }

/// An array of `convert(context..., item)` for each item.
template <class Items, class Convert, class... Context>
Json json_list(const Items& items, const Convert& convert, const Context&... context) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(context..., item));
  return list;
}

/// Adds the key only if there is a value.
template <class Value>
void add_if_known(Json& object, const char* key, const std::optional<Value>& value) {
  if (value) object[key] = *value;
}

/// {line, text, source}
Json instruction_json(const Program& program, InstructionIndex index);

Json finding_json(const Program& program, const Finding& finding);

/// {time_us, noise, cycles, clock_mhz, cache_state}
Json time_json(const LaunchTime& time);

/// {time_change, verdict}
Json change_json(const TimeChange& change);

/// {xcd, workgroups, l1_hit_rate, l2_hit_rate, ...} for each.
Json xcds_json(const std::vector<XcdStats>& xcds);

Json result_json(const Result& result);

}  // namespace cdnasim
