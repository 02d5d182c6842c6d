#pragma once

#include <string>

#include <doctest/doctest.h>

#include "sim/support/error.h"

namespace cdnasim::testing {

/// The message of the `Expected` that `action` throws. Fails the test if it throws none.
template <class Expected = InputError, class Action>
std::string error_message(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  FAIL("no error was thrown");
  return {};
}

}  // namespace cdnasim::testing

#define CHECK_CONTAINS(text, part) \
  CHECK(doctest::String(std::string(text).c_str()) == doctest::Contains(std::string(part).c_str()))
