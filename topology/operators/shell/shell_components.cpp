#include <teacup/config/keys.hpp>
#include <teacup/shell/shell_components.hpp>

#include "shell/shell_session.hpp"

namespace teacup {

ShellComponent::ShellComponent(std::vector<std::string> command, Fields fields) : command_(std::move(command)) {
  if (command_.empty()) throw std::invalid_argument("a shell component needs a command");
  if (!fields.empty()) streams_.declare(std::move(fields));
}

void ShellComponent::declareTo(OutputFieldsDeclarer& declarer) const {
  for (const auto& [stream, info] : streams_.streams())
    declarer.declareStream(stream, info.direct, info.output_fields);
}

Config ShellComponent::configuration() { return Config().put(keys::kDedicatedThread, true); }

/// Tuples are written in runs, each ended by a heartbeat. Its sync shows that the child has dealt with the run, so
/// the task is not idle before then, even where nothing is acked.
class ShellBolt::Running {
 public:
  Running(const std::vector<std::string>& command, const Config& conf, TopologyContext& context,
          OutputCollector& out)
      : context_(context),
        out_(out),
        longestRun_(keys::setting(conf, keys::kShellMaxPending).asLong()),
        session_(command, conf, context, out, std::bind_front(&Running::handle, this)) {
    context.scheduleEvery(std::chrono::seconds(1), [this] { synchronize(); });
    context.scheduleEvery(std::chrono::milliseconds(50),
                          [this] { session_.poll(); });  // For what it sends unasked.
  }

  void execute(const Tuple& input) {
    std::string id = std::to_string(++lastId_);
    session_.send(tupleMessage(id, input.getSourceComponent(), input.getSourceStreamId(), input.getSourceTask(),
                               listOf(input.getValues())));
    (input.isTracked() ? tracked_ : untracked_).emplace(std::move(id), input);
    if (++run_ >= longestRun_) return synchronize();
    if (std::exchange(scheduled_, true)) return;
    context_.schedule({}, [this] {
      scheduled_ = false;
      if (run_ > 0) synchronize();
    });
  }
  void close() { session_.close(); }

 private:
  static Value tupleMessage(const std::string& id, std::string_view component, std::string_view stream, int task,
                            const Value& values) {
    return ValueMap{{"id", id}, {"comp", component}, {"stream", stream}, {"task", task}, {"tuple", values}};
  }

  void synchronize() {
    run_ = 0;
    session_.ask(
        tupleMessage(std::to_string(++lastId_), kSystemComponent, "__heartbeat", kSystemTask, ValueList()));
    untracked_.clear();  // Nobody waits for their acks, which may never come.
  }

  const Tuple* find(const Value& id) const {
    for (const auto* inputs : {&tracked_, &untracked_}) {
      if (const auto found = inputs->find(id.asString()); found != inputs->end()) return &found->second;
    }
    return nullptr;
  }

  bool handle(ShellSession& session, std::string_view command, const Value& message) {
    if (command == "ack" || command == "fail") {
      if (const Tuple* input = find(message["id"])) command == "ack" ? out_.ack(*input) : out_.fail(*input);
      tracked_.erase(std::string(message["id"].asString()));
      return true;
    }
    if (command != "emit") return false;
    const Value& given = message["anchors"];
    const Value ids = given.is(Value::Type::String) ? Value::list({given}) : given.isNull() ? ValueList() : given;
    std::vector<Tuple> anchors;
    for (const Value& id : ids.asList()) {
      if (const Tuple* anchor = find(id)) anchors.push_back(*anchor);
    }
    const ShellEmit emit(message);
    const TaskIds receivers = out_.send(emit.to, anchors, emit.values);
    if (emit.wantsTaskIds) session.send(listOf(receivers));
    return true;
  }

  TopologyContext& context_;
  OutputCollector& out_;
  std::int64_t longestRun_;
  std::int64_t run_ = 0, lastId_ = 0;
  bool scheduled_ = false;
  std::map<std::string, Tuple, std::less<>> tracked_, untracked_;
  ShellSession session_;
};

void ShellBolt::prepare(const Config& conf, TopologyContext& context, OutputCollector& collector) {
  running_ = std::make_shared<Running>(command(), conf, context, collector);
}
void ShellBolt::execute(const Tuple& input) { running_->execute(input); }
void ShellBolt::cleanup() { running_->close(); }

void ShellSpout::open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) {
  session_ = std::make_shared<ShellSession>(
      command(), conf, context, collector,
      [&collector](ShellSession& session, std::string_view name, const Value& message) {
        if (name == "finish") collector.finish();  // Teacup's one addition to the protocol.
        if (name != "emit") return name == "finish";
        const ShellEmit emit(message);
        const TaskIds receivers = collector.send(emit.to, emit.values, message["id"]);
        if (emit.wantsTaskIds) session.send(listOf(receivers));
        return true;
      });
}

void ShellSpout::close() { session_->close(); }
void ShellSpout::ask(std::string_view command, const Value& messageId) {
  session_->ask(ValueMap{{"command", command}, {"id", messageId}});
}

}  // namespace teacup
