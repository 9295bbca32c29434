#include "localcluster/storm/src/worker/serve.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/runtime/clock.hpp>

#include "localcluster/storm/src/worker/emitter.hpp"
#include "topology/src/components/standalone_context.hpp"

namespace teacup::storm {
namespace {

[[noreturn]] void refuseOnStorm(std::string_view call) {
  throw Error(text::cat(call, " has no counterpart on Apache Storm"));
}

class WorkerContext final : public StandaloneContext {
 public:
  WorkerContext(WorkerPipe& pipe, const TopologyLayout& layout, int task)
      : StandaloneContext(layout, task), pipe_(pipe) {}

  TimePoint now() const override { return teacup::now(); }
  void log(LogLevel level, std::string_view message) override { pipe_.log(level, message); }
  bool isStopping() const override { return WorkerPipe::wasTerminated(); }
  void onFlush(std::function<void(FlushReason)> /*callback*/) override {
    refuseOnStorm("TopologyContext::onFlush");
  }
  std::vector<int> getThisWorkerTasks() const override { refuseOnStorm("TopologyContext::getThisWorkerTasks"); }

  /// Those that are due now, and not those that they set in turn.
  void runDueTimers() {
    if (nextTimer() == kNever) return;
    for (const TimePoint start = now(); nextTimer() < start;) runNextTimer();
  }

 private:
  std::shared_ptr<void> sharedObject(const std::string& /*key*/,
                                     const std::function<std::shared_ptr<void>()>& /*make*/) override {
    refuseOnStorm("TopologyContext::shared");
  }

  WorkerPipe& pipe_;
};

class BoltServer final : private OutputCollector {
 public:
  BoltServer(WorkerPipe& pipe, const TopologyLayout& layout, int task)
      : pipe_(pipe),
        layout_(layout),
        component_(layout.componentOf(task)),
        context_(pipe, layout, task),
        emitter_(pipe, component_, task, keys::setting(*component_.conf, keys::kStormTaskIds).asBool()) {}

  void serve(IRichBolt& bolt) {
    bolt.prepare(*component_.conf, context_, *this);
    while (pipe_.isOpen()) {
      context_.runDueTimers();
      const std::optional<Value> message = pipe_.receive(context_.nextTimer());
      if (!message) continue;
      const std::string_view stream = (*message)["stream"].asString();
      if (stream == "__heartbeat") {
        pipe_.send(ValueMap{{"command", "sync"}});
      } else if (stream == kTickStream) {
        pipe_.send(ValueMap{{"command", "ack"}, {"id", (*message)["id"]}});
        bolt.execute(Tuple::tick((*message)["tuple"].asList().at(0).asLong()));
      } else {
        bolt.execute(tupleOf(*message));
      }
      pipe_.flush();
    }
    if (WorkerPipe::wasTerminated()) bolt.cleanup();
  }

 private:
  /// Storm keeps the trees, so the tuple's one tree only stands for its id there.
  Tuple tupleOf(const Value& message) const {
    const ComponentLayout& source = layout_.componentOf(static_cast<int>(message["task"].asLong()));
    Tuple tuple(new detail::TupleData);
    detail::TupleData& data = tuple.data();
    data.origin = &source.outputs[source.outputIndex(message["stream"].asString())]->origin;
    data.sourceTask = static_cast<int>(message["task"].asLong());
    data.values = Values(message["tuple"].asList());
    data.treeCount = 1;
    data.firstTree.id = static_cast<std::uint64_t>(std::stoll(std::string(message["id"].asString())));
    return tuple;
  }
  static Value idOf(const Tuple& tuple) {
    return std::to_string(static_cast<std::int64_t>(tuple.data().firstTree.id));
  }

  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    ValueList ids;
    const std::scoped_lock lock(mutex_);
    for (const Tuple& anchor : anchors) {
      if (anchor.isTracked() && !anchor.isAnswered()) ids.push_back(idOf(anchor));
    }
    return emitter_.emit(to, values, {{"anchors", std::move(ids)}});
  }
  // Storm would end the worker at a second answer, or at an anchor to an answered tuple.
  void answer(const Tuple& input, std::string_view command) {
    const std::scoped_lock lock(mutex_);
    if (!input.isTracked() || input.isAnswered()) return;
    input.data().answer = command == "ack" ? detail::TupleData::Answer::Acked : detail::TupleData::Answer::Failed;
    pipe_.send(ValueMap{{"command", command}, {"id", idOf(input)}});
  }
  void ack(const Tuple& input) override { answer(input, "ack"); }
  void fail(const Tuple& input) override { answer(input, "fail"); }
  void resetTimeout(const Tuple& /*input*/) override {
    refuseOnStorm("resetTimeout over the multi-language protocol");
  }
  void report(std::string_view message) override { pipe_.reportError(message); }

  WorkerPipe& pipe_;
  const TopologyLayout& layout_;
  const ComponentLayout& component_;
  WorkerContext context_;
  WorkerEmitter emitter_;
  std::mutex mutex_;  // Any thread may call a collector.
};

class SpoutServer final : private SpoutOutputCollector {
 public:
  SpoutServer(WorkerPipe& pipe, const TopologyLayout& layout, int task)
      : pipe_(pipe),
        component_(layout.componentOf(task)),
        context_(pipe, layout, task),
        emitter_(pipe, component_, task, true) {}

  // Storm listens to a spout only while it waits for a sync, so even open() runs inside the first command.
  void serve(IRichSpout& spout) {
    bool opened = false;
    while (const std::optional<Value> message = pipe_.receive()) {
      if (!std::exchange(opened, true)) spout.open(*component_.conf, context_, *this);
      const std::string_view command = (*message)["command"].asString();
      if (command == "next" && !finished_) spout.nextTuple();
      if (command == "activate") spout.activate();
      if (command == "deactivate") spout.deactivate();
      if (command == "ack") spout.ack(takeMessageId((*message)["id"]));
      if (command == "fail") {
        finished_ = false;
        spout.fail(takeMessageId((*message)["id"]));
      }
      context_.runDueTimers();
      pipe_.send(ValueMap{{"command", "sync"}});
    }
    if (opened && WorkerPipe::wasTerminated()) spout.close();
  }

 private:
  Value takeMessageId(const Value& number) {
    const std::scoped_lock lock(mutex_);
    const auto entry = messageIds_.extract(number.asLong());
    return entry ? entry.mapped() : Value();
  }

  // Message ids stay here, so that they may be any value.
  TaskIds send(const Destination& to, ValuesView values, const Value& messageId) override {
    if (messageId.isNull()) return emitter_.emit(to, values, {});
    std::unique_lock lock(mutex_);
    const std::int64_t number = ++lastNumber_;
    messageIds_.emplace(number, messageId);
    lock.unlock();
    return emitter_.emit(to, values, {{"id", number}});
  }
  void finish() override { finished_ = true; }
  void waitForWake() override {}
  void report(std::string_view message) override { pipe_.reportError(message); }

  WorkerPipe& pipe_;
  const ComponentLayout& component_;
  WorkerContext context_;
  WorkerEmitter emitter_;
  std::atomic<bool> finished_{false};  // Orders nothing.
  std::mutex mutex_;
  std::map<std::int64_t, Value> messageIds_;
  std::int64_t lastNumber_ = 0;
};

template <class Server, class Component>
void serveWith(WorkerPipe& pipe, const TopologyLayout& layout, int task) {
  Server server(pipe, layout, task);
  const std::unique_ptr<IRichComponent> instance = layout.componentOf(task).spec->object.factory();
  server.serve(dynamic_cast<Component&>(*instance));
}

}  // namespace

void serveTask(WorkerPipe& pipe, const TopologyLayout& layout, int task) {
  if (layout.componentOf(task).role == ComponentLayout::Role::Spout)
    return serveWith<SpoutServer, IRichSpout>(pipe, layout, task);
  serveWith<BoltServer, IRichBolt>(pipe, layout, task);
}

}  // namespace teacup::storm
