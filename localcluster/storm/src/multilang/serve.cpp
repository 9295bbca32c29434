#include "multilang/serve.hpp"

#include <teacup/files/text_reader.hpp>

#include <iostream>

#include "host/bolt_host.hpp"
#include "host/spout_host.hpp"
#include "multilang/storm_driver.hpp"
#include "rebuild.hpp"

namespace teacup::storm {
namespace {

class BoltServer final : public StormDriver {
 public:
  BoltServer(WorkerPipe& pipe, const TopologyLayout& layout, int task)
      : StormDriver(pipe, layout, task,
                    keys::setting(*layout.componentOf(task).conf, keys::kStormTaskIds).asBool()) {}
  ~BoltServer() override { host_.reset(false); }

  void serve() {
    start(host_);
    while (pipe_.isOpen()) {
      runDueWork(host_);
      const std::optional<Value> message = pipe_.receive(host_.nextTimer());
      if (!message) continue;
      const std::string_view stream = (*message)["stream"].asString();
      if (stream == "__heartbeat") {
        pipe_.send(ValueMap{{"command", "sync"}});
      } else if (stream == kTickStream) {
        pipe_.send(ValueMap{{"command", "ack"}, {"id", (*message)["id"]}});
        host_.execute(Tuple::tick((*message)["tuple"].asList().at(0).asLong()));
      } else {
        host_.execute(tupleOf(*message));
      }
      pipe_.flush();
    }
    if (WorkerPipe::wasTerminated()) host_.close();
  }

  // Storm would end the worker at a second answer, or at an anchor to an answered tuple. The host passes neither
  // on.
  TaskIds deliver(const Route& route, const Destination& to, ValuesView values, Anchors anchors) {
    ValueList ids;
    for (const Tuple& anchor : anchors) {
      if (host_.mayAnchorTo(anchor)) ids.push_back(idOf(anchor));
    }
    return emit(route, to, values, {{"anchors", std::move(ids)}});
  }
  void answer(const Tuple& input, bool ack) {
    if (input.isTracked()) pipe_.send(ValueMap{{"command", ack ? "ack" : "fail"}, {"id", idOf(input)}});
  }
  static void resetTimeout(const Tuple& /*input*/) { refuse("resetTimeout"); }

 private:
  void notify() override { pipe_.interrupt(); }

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

  BoltHost<BoltServer> host_{setting(), *this};
  CurrentHost current_{host_};
};

class SpoutServer final : public StormDriver {
 public:
  SpoutServer(WorkerPipe& pipe, const TopologyLayout& layout, int task) : StormDriver(pipe, layout, task, true) {}
  ~SpoutServer() override { host_.reset(false); }

  // Storm listens to a spout only while it waits for a sync, so even open() runs inside the first command.
  void serve() {
    start(host_);
    while (const std::optional<Value> message = pipe_.receive()) {
      host_.open();
      const std::string_view command = (*message)["command"].asString();
      if (command == "next" && !host_.hasFinished()) host_.nextTuple();
      if (command == "activate" || command == "deactivate") host_.setActive(command == "activate");
      if (command == "ack") answer(TraceEvent::Kind::TreeAcked, (*message)["id"]);
      if (command == "fail") answer(TraceEvent::Kind::TreeFailed, (*message)["id"]);
      runDueWork(host_);
      pipe_.send(ValueMap{{"command", "sync"}});
    }
    if (WorkerPipe::wasTerminated()) host_.close();
  }

  // Message ids stay here, so that they may be any value.
  std::uint64_t addTree(const Value& messageId) {
    messageIds_.emplace(++lastRoot_, messageId);
    return lastRoot_;
  }
  TaskIds deliver(const Route& route, const Destination& to, ValuesView values, const Value& /*messageId*/,
                  std::uint64_t root) {
    return emit(route, to, values, root == 0 ? ValueMap() : ValueMap{{"id", root}});
  }
  static void onFinished(bool /*finished*/) {}
  static void waitForWake() {}

 private:
  void notify() override {}  // Its next command is never far off.

  void answer(TraceEvent::Kind fate, const Value& id) {
    const auto root = static_cast<std::uint64_t>(id.asLong());
    const auto entry = messageIds_.extract(root);
    host_.answer(fate, root, entry ? entry.mapped() : Value());
  }

  std::map<std::uint64_t, Value> messageIds_;
  std::uint64_t lastRoot_ = 0;
  SpoutHost<SpoutServer> host_{setting(), *this};
  CurrentHost current_{host_};
};

[[noreturn]] void exitWorker(WorkerPipe& pipe, int status) {
  std::cout.flush();
  pipe.flush();
  ::_exit(status);
}

}  // namespace

void serveOverMultilang(const ProgramBody& body) {
  WorkerPipe pipe;
  try {
    const Value handshake = pipe.receive().value_or(ValueMap());
    const Config conf(handshake["conf"].asMap());
    writeTextFile(text::cat(handshake["pidDir"].asString(), "/", ::getpid()), "");
    pipe.send(ValueMap{{"pid", ::getpid()}});
    pipe.flush();
    pipe.forwardPrints();
    pipe.beatWhileBusy(std::chrono::seconds(keys::setting(conf, keys::kSubprocessTimeout).asLong()));
    const int task = static_cast<int>(handshake["context"]["taskid"].asLong());
    pipe.reportError(rebuildAndServe(body, conf, handshake["context"]["task->component"].asMap(),
                                     [&](const TopologyLayout& layout) {
                                       if (layout.componentOf(task).role == ComponentLayout::Role::Spout) {
                                         SpoutServer(pipe, layout, task).serve();
                                       } else {
                                         BoltServer(pipe, layout, task).serve();
                                       }
                                       exitWorker(pipe, 0);
                                     }));
  } catch (...) {
    pipe.reportError(messageOf(std::current_exception()));
  }
  exitWorker(pipe, 1);
}

}  // namespace teacup::storm
