#include "routing/chains.hpp"

#include <teacup/config/keys.hpp>

#include <set>

namespace teacup {
namespace {

bool mayBeChained(const ComponentLayout& component) {
  return component.tasks.size() == 1 && component.stage.cycle < 0 &&
         keys::setting(*component.conf, keys::kChaining).asBool() && !component.hasOwnThreads();
}

const ComponentLayout* nextInChain(const ComponentLayout& sender) {
  const ComponentLayout* receiver = nullptr;
  for (const StreamLayout* stream : sender.outputs) {
    for (const Subscription& subscription : stream->subscriptions) {
      if (receiver != nullptr && receiver != subscription.target) return nullptr;
      receiver = subscription.target;
    }
  }
  if (receiver == nullptr || !mayBeChained(sender) || !mayBeChained(*receiver)) return nullptr;
  const auto isFromSender = [&](const auto& input) { return input.first.componentId == sender.id; };
  return std::ranges::all_of(receiver->spec->common.inputs, isFromSender) ? receiver : nullptr;
}

}  // namespace

std::map<int, ChainLink> findChains(const TopologyLayout& layout) {
  std::map<int, ChainLink> links;
  std::set<int> receivers;
  for (const ComponentLayout& sender : layout.components()) {
    if (const ComponentLayout* receiver = nextInChain(sender)) {
      links[sender.tasks[0]].nextTask = receiver->tasks[0];
      links.try_emplace(receiver->tasks[0]);
      receivers.insert(receiver->tasks[0]);
    }
  }
  for (const auto& entry : links) {
    if (receivers.contains(entry.first)) continue;
    std::vector<ChainLink*> chain;
    for (int task = entry.first; task != 0; task = chain.back()->nextTask) chain.push_back(&links.at(task));
    for (std::size_t i = 0; i < chain.size(); ++i) {
      chain[i]->place = (static_cast<double>(i) + 0.5) / static_cast<double>(chain.size());
    }
  }
  return links;
}

}  // namespace teacup
