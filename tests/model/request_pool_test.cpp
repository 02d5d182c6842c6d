#include "model/memory/request_pool.h"

#include <doctest/doctest.h>

namespace cdnasim {
namespace {

TEST_CASE("a slot stays taken until its request is answered, however late") {
  for (const Cycle answer : {320, 8176, 8192, 40'000}) {
    RequestPool pool(1);
    pool.take();
    pool.catch_up(100);
    pool.give_back(answer);
    CHECK(pool.next_vacancy(answer) == kNever);
    CHECK(pool.next_vacancy(answer + 1) == answer);
  }
}

}  // namespace
}  // namespace cdnasim
