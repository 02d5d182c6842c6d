#pragma once

#include <map>
#include <memory>

#include "ui/hip/abi.h"

namespace cdnasim::hip {

/// The objects that a program holds by their addresses. A stale or stray address is an error, and is never followed.
template <class Object, Error kInvalid = Error::InvalidHandle>
class Handles {
 public:
  Object* add(const std::shared_ptr<Object>& object) { return (objects_[object.get()] = object).get(); }

  const std::shared_ptr<Object>& operator[](const Object* handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), kInvalid);
    return found->second;
  }

  void remove(const Object* handle) { require(objects_.erase(handle) > 0, kInvalid); }
  const auto& all() const { return objects_; }

 private:
  std::map<const Object*, std::shared_ptr<Object>> objects_;
};

}  // namespace cdnasim::hip
