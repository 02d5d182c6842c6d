#pragma once

#include <functional>
#include <map>
#include <type_traits>
#include <vector>

namespace cdnasim {

/// Sorts by `key`, largest first unless `Order` says otherwise, and keeps equals in their order.
/// std::stable_sort would do, but clang rejects a deprecated call inside libstdc++ 12's.
template <class Order = std::greater<>, class Item, class Key>
void rank_by(std::vector<Item>& items, const Key& key) {
  std::multimap<std::remove_cvref_t<std::invoke_result_t<Key, Item&>>, Item, Order> ranked;
  for (Item& item : items) {
    auto value = std::invoke(key, item);
    ranked.emplace(std::move(value), std::move(item));
  }
  auto place = items.begin();
  for (auto& entry : ranked) *place++ = std::move(entry.second);
}

}  // namespace cdnasim
