#include "windows/downstream.hpp"

#include <teacup/text.hpp>

#include "windows/window_plan.hpp"

namespace teacup {
namespace {

std::vector<std::string> subscribersOf(const StormTopology& topology, const std::string& id) {
  const auto* window = topology.find(id)->traits.find<marks::Windowed>();
  const auto takesResults = [&](const Inputs::value_type& input) {
    const auto& [source, stream] = input.first;
    return source == id && !isSystemId(stream) && (window == nullptr || stream != window->settings.lateTupleStream);
  };
  std::vector<std::string> subscribers;
  for (const auto& [subscriber, bolt] : topology.bolts) {
    if (std::ranges::any_of(bolt.common.inputs, takesResults)) subscribers.push_back(subscriber);
  }
  return subscribers;
}

std::vector<std::string> checkDownstream(const StormTopology& topology, const std::string& id) {
  const marks::Windowed& window = *topology.find(id)->traits.find<marks::Windowed>();
  if (window.isJoin) return {};
  const Downstream next = Downstream::of(topology, id);
  const auto problem = [&](const auto&... words) {
    return std::vector{text::cat(topology.label(id), " ", words...)};
  };
  const bool givesParts = window.settings.furtherFirings == FurtherFirings::Parts || !next.addingSink.empty();
  if (window.settings.furtherFirings == FurtherFirings::Whole && !next.addingSink.empty()) {
    return problem("gives whole results when it fires again, but ", text::quote(next.addingSink),
                   " would add them to the earlier ones: leave out withSums or withFurtherFirings");
  }
  if (givesParts && !next.replacingSink.empty()) {
    return problem("gives parts when it fires again, but they would overwrite whole results in ",
                   text::quote(next.replacingSink),
                   ": use withSums in all of its sinks with a key, or in none and without asking for parts");
  }
  if (!window.settings.earlyResults) return {};
  const std::string& aggregate = window.settings.furtherFirings ? std::string() : next.aggregate;
  for (const std::string& adder : {next.addingSink, next.follower, aggregate}) {
    if (!adder.empty())
      return problem("has early results, but ", text::quote(adder), " would add them to the final ones");
  }
  return {};
}

}  // namespace

const WiringPass kDownstreamCheck{290, [](StormTopology& /*topology*/) {}, checkDownstream};

Downstream Downstream::of(const StormTopology& topology, const std::string& window) {
  // A follower makes its own results whole. But a sink that adds them up needs parts all the way.
  using Step = std::pair<std::string, bool>;
  Downstream found;
  std::set<Step> seen;
  std::vector<Step> waiting{{window, false}};
  while (!waiting.empty()) {
    const auto [from, isPastFollower] = std::move(waiting.back());
    waiting.pop_back();
    for (const std::string& id : subscribersOf(topology, from)) {
      const ComponentTraits& traits = topology.find(id)->traits;
      const auto* sink = traits.find<marks::KeepsRowsByKey>();
      const auto* next = traits.find<marks::Windowed>();
      const bool follows = next != nullptr && next->followsWindows;
      const bool aggregates = traits.has<marks::Aggregates>() || (next != nullptr && !next->isJoin);
      if (sink != nullptr && sink->adds()) found.addingSink = id;
      if (!isPastFollower) {
        if (sink != nullptr && !sink->adds()) found.replacingSink = id;
        if (follows) found.follower = id;
        if (aggregates && !follows) found.aggregate = id;
      }
      const Step step{id, isPastFollower || aggregates};
      if ((follows || !aggregates) && seen.insert(step).second) waiting.push_back(step);
    }
  }
  return found;
}

}  // namespace teacup
