#include "sim/tools/check/order/ordering.h"

namespace cdnasim::check {
namespace {

Stamp stamp_in(const Clock& clock, const Accessor& access) {
  const Stamps* stamps = clock.find(access.workgroup);
  return stamps != nullptr ? (*stamps)[access.wave] : Stamp{};
}

void raise_all(Stamps& stamps, const Stamps& others) {
  for (std::size_t wave = 0; wave < stamps.size(); ++wave) stamps[wave].raise(others[wave]);
}

}  // namespace

Handover Accessor::handover(Joiner& joiner) const {
  if (!knowledge) return {};
  Stamps stamps = knowledge->local;
  stamps[wave].raise({.issued = number, .observed = number, .complete = complete});
  // LDS carries out a wave's instructions in order, so a flag there needs no wait for the LDS accesses before it.
  if (queue == Queue::Lds) stamps[wave].complete.of(queue) = sequence;
  Handover handover{knowledge->remote, knowledge->fresh, workgroup};
  joiner.join(handover.known, Clock(workgroup, std::move(stamps)));
  return handover;
}

Ordering::Ordering(std::uint32_t workgroup, std::span<WaveHistory> waves, Joiner& joiner)
    : workgroup_(workgroup),
      histories_(waves),
      joiner_(joiner),
      waves_(waves.size(), {std::make_shared<const Knowledge>(Knowledge{.local = Stamps(waves.size())})}) {}

Accessor Ordering::accessor(int wave, std::uint32_t number, Role role, bool releases) const {
  const Operation& operation = histories_[wave].operation(number);
  return {.workgroup = workgroup_,
          .instruction = operation.instruction,
          .number = number,
          .sequence = operation.sequence,
          .wave = static_cast<std::uint8_t>(wave),
          .queue = operation.queue,
          .role = role,
          .complete = histories_[wave].now().complete,
          .knowledge = releases && role >= Role::Atomic ? waves_[wave].knowledge : nullptr};
}

Knowledge& Ordering::changed(int wave) {
  const auto copy = std::make_shared<Knowledge>(*waves_[wave].knowledge);
  waves_[wave].knowledge = copy;
  return *copy;
}

Stamp Ordering::own_stamp(int wave) const {
  return {.issued = histories_[wave].operations(), .complete = histories_[wave].now().complete};
}

void Ordering::acquire(int wave, std::uint32_t number, Handover handover) {
  waves_[wave].pending.push_back({number, std::move(handover)});
}

void Ordering::acquire_from_grid(int wave, std::uint32_t number, Handover handover) {
  if (l1_is_empty_) handover = {handover.known, handover.known, workgroup_};
  acquire(wave, number, std::move(handover));
}

/// A release is cumulative: it covers what the workgroup's other waves issued before the last barrier too.
void Ordering::write_back(int wave, std::uint32_t number) {
  Stamps& local = changed(wave).local;
  local[wave].raise(own_stamp(wave));
  for (Stamp& stamp : local) stamp.flushing = stamp.issued;
  Stamps once_done = local;
  for (Stamp& stamp : once_done) stamp.flushed = stamp.issued;
  acquire(wave, number, {.known = Clock(workgroup_, std::move(once_done))});
}

void Ordering::invalidate_l1(int wave) {
  Knowledge& knowledge = changed(wave);
  knowledge.fresh = knowledge.remote;
  l1_is_empty_ = true;
}

void Ordering::invalidate_scalar_cache(int wave) {
  Knowledge& knowledge = changed(wave);
  knowledge.local[wave].raise(own_stamp(wave));
  knowledge.scalar_fresh = knowledge.remote;
  joiner_.join(knowledge.scalar_fresh, Clock(workgroup_, knowledge.local));
}

void Ordering::waited(int wave) {
  Knowledge* knowledge = nullptr;
  std::erase_if(waves_[wave].pending, [&](const Pending& pending) {
    if (!histories_[wave].operation(pending.number).complete_at(histories_[wave].now())) return false;
    if (knowledge == nullptr) knowledge = &changed(wave);
    const Handover& handover = pending.handover;
    if (const Stamps* local = handover.known.find(workgroup_)) raise_all(knowledge->local, *local);
    joiner_.join(knowledge->remote, handover.known);
    if (handover.workgroup == workgroup_) joiner_.join(knowledge->fresh, handover.fresh);
    return true;
  });
}

void Ordering::pass_barrier() {
  const Knowledge* previous = waves_[0].knowledge.get();
  const auto all = std::make_shared<Knowledge>(*previous);
  for (int wave = 0; wave < std::ssize(waves_); ++wave) {
    all->local[wave].raise(own_stamp(wave));
    const Knowledge* own = waves_[wave].knowledge.get();
    if (own == previous) continue;
    previous = own;
    raise_all(all->local, own->local);
    for (const auto clock : {&Knowledge::remote, &Knowledge::fresh, &Knowledge::scalar_fresh})
      joiner_.join((*all).*clock, own->*clock);
  }
  for (Wave& wave : waves_) wave.knowledge = all;
}

Stamp Ordering::known(int wave, const Accessor& access) const {
  const Knowledge& knowledge = *waves_[wave].knowledge;
  return access.workgroup == workgroup_ ? knowledge.local[access.wave] : stamp_in(knowledge.remote, access);
}

Stamp Ordering::known_to_l1(int wave, const Accessor& access) const {
  return stamp_in(waves_[wave].knowledge->fresh, access);
}

Stamp Ordering::known_to_scalar_cache(int wave, const Accessor& access) const {
  return stamp_in(waves_[wave].knowledge->scalar_fresh, access);
}

}  // namespace cdnasim::check
