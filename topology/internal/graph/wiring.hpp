#pragma once

#include <teacup/components/context.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/graph/wiring_pass.hpp>

#include <set>

// What the operators' wiring passes share.
namespace teacup {

/// The spout has one task, whatever the topology's config says.
inline ComponentSpec systemSpout(ComponentFactory factory, std::string_view stream, Fields fields,
                                 Config conf = {}) {
  conf.put(keys::kTasks, 1);
  return {
      {.factory = std::move(factory)}, {{}, {{std::string(stream), {std::move(fields)}}}, 1, std::move(conf)}, {}};
}

/// Returns how many tasks send to this one on `stream`.
inline std::size_t sendersOn(const TopologyContext& context, std::string_view stream) {
  std::size_t senders = 0;
  for (const auto& input : context.getThisSources()) {
    if (input.first.streamId == stream) senders += context.getComponentTasks(input.first.componentId).size();
  }
  return senders;
}

/// Serves as the ComponentTraits::check of a component that cannot work without acks.
inline std::string needsAckers(const Config& conf) {
  return conf.get(keys::kAckers) == Value(0) ? "it needs ackers, but topology.acker.executors is 0" : "";
}

/// Makes each instance of `spec` a `Wrapper` around what it was, which must be an `Inner`.
template <class Wrapper, class Inner, class... Arguments>
void wrapInstances(ComponentSpec& spec, Arguments... arguments) {
  spec.wrappers.emplace_back([arguments...](ComponentFactory make) -> ComponentFactory {
    return [make = std::move(make), arguments...]() -> std::unique_ptr<IRichComponent> {
      std::unique_ptr<IRichComponent> made = make();
      if (dynamic_cast<Inner*>(made.get()) == nullptr) return nullptr;
      return std::make_unique<Wrapper>(std::unique_ptr<Inner>(static_cast<Inner*>(made.release())), arguments...);
    };
  });
  spec.object.factory = spec.wrappers.back()(std::move(spec.object.factory));
}

}  // namespace teacup
