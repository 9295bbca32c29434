#pragma once

#include "localcluster/storm/src/worker/pipe.hpp"
#include "topology/src/graph/layout.hpp"

namespace teacup::storm {

/// Checks one task's emits as the local cluster does, and passes them to Storm, which routes them.
class WorkerEmitter {
 public:
  /// With `asksStorm`, an emit whose receivers cannot be worked out here waits for Storm to name them.
  WorkerEmitter(WorkerPipe& pipe, const ComponentLayout& component, int task, bool asksStorm)
      : pipe_(pipe), component_(component), asksStorm_(asksStorm) {
    using Kind = Grouping::Kind;
    for (const StreamLayout* stream : component.outputs) {
      Output& output = outputs_.emplace_back();
      for (const auto& [target, grouping] : stream->subscriptions) {
        const Kind kind = grouping->kind;
        output.predictable &=
            kind == Kind::Fields || kind == Kind::Global || kind == Kind::All || target->tasks.size() == 1;
        output.groupings.push_back(grouping->instantiate({{}, stream->origin.fields, task, target->tasks}));
      }
    }
  }

  /// `message` holds the anchors or the message id.
  TaskIds emit(const Destination& to, ValuesView values, ValueMap message) {
    thread_local std::vector<int> receivers;
    const std::size_t index = component_.outputIndex(to.stream);
    const StreamLayout& stream = *component_.outputs[index];
    stream.checkEmit(to, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (const std::string obstacle = jsonObstacle(values[i]); !obstacle.empty()) {
        throw Error(text::cat("field ", text::quote(stream.origin.fields[i]), " of stream ", text::quote(to.stream),
                              " of ", text::quote(component_.id), " holds ", obstacle,
                              ", which cannot go to Apache Storm"));
      }
    }
    receivers.clear();
    if (to.directTask) {
      if (stream.directSubscription(*to.directTask) != nullptr) receivers.push_back(*to.directTask);
      // Storm reads task 0 as no task at all, and its worker dies of a direct emit on a stream without subscribers.
      if (!stream.subscriptions.empty()) message["task"] = receivers.empty() ? INT32_MAX : *to.directTask;
    }
    const bool known =
        to.directTask || (outputs_[index].predictable && std::ranges::none_of(values, hashesOtherwise));
    const bool asks = !known && asksStorm_ && pipe_.onServingThread();
    message.insert({{"command", "emit"}, {"tuple", listOf(values)}, {"need_task_ids", asks}});
    if (to.stream != kDefaultStream) message["stream"] = to.stream;
    pipe_.send(std::move(message));

    if (asks) return {receivers = pipe_.receiveTaskIds()};
    if (!known) return TaskIds::unknown();
    const std::scoped_lock lock(mutex_);
    for (const auto& grouping : outputs_[index].groupings) {
      if (!to.directTask) grouping->chooseTasks(values, receivers);
    }
    return {receivers};
  }

 private:
  /// Storm's JSON parser makes a BigDecimal of a double that takes more than 18 characters.
  static bool hashesOtherwise(const Value& value) {
    if (value.is(Value::Type::List)) return std::ranges::any_of(value.asList(), hashesOtherwise);
    if (value.is(Value::Type::Map))
      return std::ranges::any_of(value.asMap(), [](const auto& entry) { return hashesOtherwise(entry.second); });
    return value.is(Value::Type::Double) && toJson(value).size() > 18;
  }

  struct Output {
    bool predictable = true;
    std::vector<std::unique_ptr<CustomStreamGrouping>> groupings;
  };

  WorkerPipe& pipe_;
  const ComponentLayout& component_;
  bool asksStorm_;
  std::mutex mutex_;
  std::vector<Output> outputs_;
};

}  // namespace teacup::storm
