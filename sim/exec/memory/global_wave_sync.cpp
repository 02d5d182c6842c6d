#include "sim/exec/memory/global_wave_sync.h"

#include <bit>
#include <set>

#include "sim/isa/program.h"

namespace cdnasim {
namespace {

constexpr std::pair<std::string_view, GwsRequest::Kind> kGwsKinds[] = {
    {"ds_gws_init", GwsRequest::Kind::Init},     {"ds_gws_barrier", GwsRequest::Kind::Barrier},
    {"ds_gws_sema_v", GwsRequest::Kind::Signal}, {"ds_gws_sema_br", GwsRequest::Kind::SignalMany},
    {"ds_gws_sema_p", GwsRequest::Kind::Wait},   {"ds_gws_sema_release_all", GwsRequest::Kind::ReleaseAll},
};

constexpr int kSyncPointsToDeadlock = 1000;

}  // namespace

Operation bind_global_wave_sync(const Instruction& instruction) {
  const auto* row = std::ranges::find_if(kGwsKinds, [&](const auto& one) { return one.first == instruction.mnemonic; });
  if (row == std::end(kGwsKinds)) return {};
  const int data = instruction.operands.empty() ? -1 : instruction.operands[0].index;
  const auto offset = static_cast<std::uint32_t>(instruction.modifier("offset"));
  return [kind = row->second, data, offset](Wave& wave, Effects& effects) {
    effects.lds.active = 0;
    // A snippet has no launch around it.
    if (wave.gws == Wave::Gws::Released || !wave.workgroup->program->descriptor.present) {
      wave.gws = Wave::Gws::Idle;
      return;
    }
    if (wave.gws == Wave::Gws::Idle) {
      const std::uint32_t value = data < 0 ? 1 : wave.state.vector(data)[std::countr_zero(wave.state.exec()) % kLanes];
      wave.workgroup->gws_requests->push_back({kind, (wave.state.scalars[kM0] >> 16) + offset, value, &wave});
    }
    wave.gws = Wave::Gws::Waiting;
    wave.next = wave.current;
    wave.deferred = true;
  };
}

void GlobalWaveSync::release(Resource& resource, std::size_t waves) {
  for (; waves > 0; --waves, --waiting_) {
    resource.waiting.front()->gws = Wave::Gws::Released;
    resource.waiting.pop_front();
  }
}

void GlobalWaveSync::serve(const std::vector<GwsRequest>& requests) {
  using enum GwsRequest::Kind;
  quiet_sync_points_ = 0;
  for (const auto& [kind, number, value, wave] : requests) {
    Resource& resource = resources_[number % resources_.size()];
    std::int64_t counter = resource.counter.value_or(kind == Barrier ? value : 0);
    if (kind == Barrier || kind == Wait) {
      resource.waiting.push_back(wave);
      ++waiting_;
    } else {
      wave->gws = Wave::Gws::Released;
    }
    if (kind == Init) counter = value;
    if (kind == Signal || kind == SignalMany) counter += value;

    if (kind == ReleaseAll) {
      release(resource, resource.waiting.size());
    } else if (kind == Barrier && counter-- <= 0) {
      release(resource, resource.waiting.size());
      counter = value;
    } else if (kind != Barrier && kind != Init) {
      const std::int64_t passing = std::clamp<std::int64_t>(counter, 0, std::ssize(resource.waiting));
      release(resource, passing);
      counter -= passing;
    }
    resource.counter = counter;
  }
}

void GlobalWaveSync::watch(int resident_workgroups) {
  if (waiting_ == 0 || ++quiet_sync_points_ < kSyncPointsToDeadlock) return;
  quiet_sync_points_ = 0;
  std::set<const Workgroup*> stuck;
  const Wave* example = nullptr;
  for (const Resource& resource : resources_) {
    for (const Wave* wave : resource.waiting) stuck.insert(wave->workgroup);
    if (!resource.waiting.empty()) example = resource.waiting.front();
  }
  if (example != nullptr && std::ssize(stuck) == resident_workgroups)
    example->fault("deadlock: every resident workgroup waits here, and nothing is left to release them");
}

}  // namespace cdnasim
