#include "ui/gui/state/worker.h"

#include <atomic>
#include <chrono>
#include <utility>

#include "sim/support/error.h"

namespace cdnasim::gui {
namespace {

std::atomic<void (*)()> waker = nullptr;

}  // namespace

void Worker::set_waker(void (*wake)()) { waker = wake; }

void Worker::Context::stage(std::string name) const {
  const std::lock_guard lock(worker_->mutex_);
  if (ticket_ != worker_->ticket_) throw Cancelled();
  worker_->status_ = {true, std::move(name)};
  worker_->time_left_ = {};
}

ProgressCallback Worker::Context::progress() const {
  return [worker = worker_, ticket = ticket_](const Progress& progress) {
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    const std::lock_guard lock(worker->mutex_);
    if (ticket != worker->ticket_) return false;
    worker->status_.fraction = progress.done > 0 ? static_cast<float>(progress.done) : -1;
    worker->status_.seconds_left = worker->time_left_.after(progress.done, now.count());
    return true;
  };
}

void Worker::Context::post(std::function<void()> deliver) const {
  {
    const std::lock_guard lock(worker_->mutex_);
    if (ticket_ != worker_->ticket_) return;
    worker_->deliveries_.push_back(std::move(deliver));
  }
  if (const auto wake = waker.load()) wake();
}

Worker::Worker() : thread_([this] { work(); }) {}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    ++ticket_;
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Worker::start(Task task, OnError on_error) {
  {
    const std::lock_guard lock(mutex_);
    ++ticket_;
    deliveries_.clear();
    status_ = {.busy = task != nullptr};
    task_ = std::move(task);
    on_error_ = std::move(on_error);
  }
  changed_.notify_one();
}

void Worker::cancel() { start(nullptr, nullptr); }

bool Worker::poll() {
  // One at a time, since a delivery may start another task and so cancel those behind it.
  for (bool delivered = false;; delivered = true) {
    std::unique_lock lock(mutex_);
    if (deliveries_.empty()) return delivered;
    const std::function<void()> deliver = std::move(deliveries_.front());
    deliveries_.erase(deliveries_.begin());
    lock.unlock();
    deliver();
  }
}

Worker::Status Worker::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Worker::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || task_; });
    if (closing_) return;
    const Task task = std::exchange(task_, nullptr);
    const OnError on_error = on_error_;
    const Context context(*this, ticket_);
    lock.unlock();
    try {
      task(context);
    } catch (const std::exception& error) {
      context.post([on_error, message = std::string(error.what())] { on_error(message); });
    }
    context.post([this] { cancel(); });
  }
}

}  // namespace cdnasim::gui
