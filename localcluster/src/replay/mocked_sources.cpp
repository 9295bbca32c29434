#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>
#include <teacup/state/stateful_bolt.hpp>
#include <teacup/text.hpp>

#include <deque>

#include "replay/scripted_spout.hpp"
#include "runtime_timers.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup {
namespace {

class ScriptedSpout final : public IRichSpout {
 public:
  explicit ScriptedSpout(std::shared_ptr<const SpoutScript> script) : script_(std::move(script)) {}

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    context_ = &context;
    out_ = &out;
    state_ = stateToRewindFrom(conf, context);
    const std::size_t first = state_ != nullptr
                                  ? static_cast<std::size_t>(state_->get(kLastEmitted, -1).asLong() + 1)
                                  : script_->alreadyEmitted;
    const std::size_t tasks = context.getComponentTasks(context.getThisComponentId()).size();
    for (auto i = static_cast<std::size_t>(context.getThisTaskIndex()); i < script_->lines.size(); i += tasks) {
      if (i >= first) due_.push_back(i);
    }
  }
  void nextTuple() override {
    if (!due_.empty() && !isPausing_) takeNextLine();
    if (due_.empty() && script_->finishes) {
      out_->finish();
    } else if (due_.empty() || isPausing_) {
      out_->waitForWake();
    }
  }
  void fail(const Value& messageId) override {
    if (script_->replaysFailed) due_.push_back(static_cast<std::size_t>(messageId.asLong()));
  }

 private:
  static constexpr std::string_view kLastEmitted = "last emitted";

  void takeNextLine() {
    const std::size_t place = due_.front();
    const SpoutScript::Line& line = script_->lines[place];
    if (line.pauseBefore > Duration::zero() && place >= pausesFrom_) {
      pausesFrom_ = place + 1;
      isPausing_ = true;
      runtimeTimer(*context_, line.pauseBefore, [this] {
        isPausing_ = false;
        context_->waker()();
      });
      return;
    }
    out_->emit(line.stream, line.values, place);
    if (state_ != nullptr) state_->put(kLastEmitted, place);
    due_.pop_front();
  }

  std::shared_ptr<const SpoutScript> script_;
  TopologyContext* context_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  KeyValueState* state_ = nullptr;
  std::deque<std::size_t> due_;
  /// The pauses before this place are over, so a replay does not wait again.
  std::size_t pausesFrom_ = 0;
  bool isPausing_ = false;
};

}  // namespace

void checkMockedSource(const StormTopology& topology, const GlobalStreamId& source,
                       const std::vector<Values>& tuples) {
  const std::string subject = "mocked source " + text::quote(source.componentId);
  const auto spout = topology.spouts.find(source.componentId);
  if (spout == topology.spouts.end()) {
    const std::vector<std::string> spouts = text::keysOf(topology.spouts);
    throw Error(text::cat(subject, " names no spout: the topology has ", text::list(spouts),
                          text::didYouMean(source.componentId, spouts)));
  }
  const Streams& streams = spout->second.common.streams;
  if (tuples.empty()) return;
  if (!streams.contains(source.streamId)) {
    throw Error(text::cat(subject, " has tuples for stream ", text::quote(source.streamId),
                          ", but the spout declares ", text::list(text::keysOf(streams))));
  }
  const Fields& fields = streams.at(source.streamId).output_fields;
  for (const Values& tuple : tuples) {
    if (tuple.size() == fields.size()) continue;
    throw Error(text::cat(subject, " has ", tuple.toString(200), ", with ", text::count(tuple.size(), "value"),
                          ", but stream ", text::quote(source.streamId), " has ",
                          text::count(fields.size(), "field"), " ", text::list(fields.toList())));
  }
}

void replaceSpout(ComponentSpec& spout, ComponentFactory factory) {
  // These describe the spout that is being replaced.
  std::erase_if(spout.traits.marks, [](const std::any& mark) {
    return mark.type() == typeid(marks::UserTable) || mark.type() == typeid(marks::ReadsOutside) ||
           mark.type() == typeid(marks::NeedsNoTrees);
  });
  spout.traits.marks.emplace_back(marks::Rewinds());
  spout.replaceInstances(std::move(factory));
}

void mockSpout(ComponentSpec& spout, SpoutScript script) {
  const auto shared = std::make_shared<const SpoutScript>(std::move(script));
  replaceSpout(spout, [shared] { return std::make_unique<ScriptedSpout>(shared); });
}

StormTopology MockedSources::applyTo(StormTopology topology) const {
  std::map<std::string, SpoutScript> scripts;
  for (const auto& [source, given] : tuples) {
    checkMockedSource(topology, source, given);
    SpoutScript& script = scripts[source.componentId];
    script.replaysFailed = replayFailed;
    for (const Values& tuple : given) script.lines.push_back({source.streamId, tuple});
  }
  for (auto& [id, script] : scripts) mockSpout(topology.spouts.at(id), std::move(script));
  return topology;
}

}  // namespace teacup
