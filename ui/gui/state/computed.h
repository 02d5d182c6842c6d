#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ui/gui/state/worker.h"

namespace cdnasim::gui {

/// A value that a worker computes again whenever its key changes. The last good one stays until then.
template <class Key, class Value>
class Computed {
 public:
  explicit Computed(Worker& worker) : worker_(&worker) {}

  /// `compute` runs on the worker's thread, so it must own all that it uses.
  void want(const Key& key, std::function<Value(const Worker::Context&)> compute) {
    if (key_ == key) return;
    key_ = key;
    current_ = false;
    error_.clear();
    const auto task = [this, compute = std::move(compute)](const Worker::Context& context) {
      context.post([this, value = std::make_shared<const Value>(compute(context))] {
        value_ = value;
        current_ = true;
      });
    };
    worker_->start(task, [this](const std::string& message) { error_ = message; });
  }

  /// Null until the value for the present key has arrived.
  const Value* current() const { return current_ ? value_.get() : nullptr; }
  const Value* last_good() const { return value_.get(); }
  const std::string& error() const { return error_; }

  bool cancelled() const { return key_ && !current_ && error_.empty() && !worker_->status().busy; }
  void retry() { key_.reset(); }

 private:
  Worker* worker_;
  std::optional<Key> key_;
  std::shared_ptr<const Value> value_;
  bool current_ = false;
  std::string error_;
};

}  // namespace cdnasim::gui
