#include <teacup/config/keys.hpp>
#include <teacup/shell/shell_components.hpp>

#include <charconv>

#include "runtime_timers.hpp"
#include "shell/shell_session.hpp"
#include "state/kept_inputs.hpp"

namespace teacup {

/// Tuples are written in runs, each ended by a heartbeat, whose sync shows that the child has read the run. A child
/// that works asynchronously has not dealt with it by then, so the task is busy until each tuple has its answer, or
/// the child is seen to be idle without giving one.
class ShellBolt::Running {
 public:
  Running(const detail::ChildLaunch& launch, const Config& conf, TopologyContext& context, OutputCollector& out)
      : context_(context),
        out_(out),
        longestRun_(keys::setting(conf, keys::kShellMaxPending).asLong()),
        patienceWithTicks_(
            conf.get(keys::kTickFrequency).isNull() ? 0 : keys::setting(conf, keys::kMessageTimeout).asLong()),
        inLockstep_(keys::setting(conf, keys::kShellLockstep).asBool()),
        session_(launch, conf, context, out, std::bind_front(&Running::handle, this)) {
    if (inLockstep_) return;
    runtimeTimerEvery(context, std::chrono::seconds(1), [this] { synchronize(); });
    runtimeTimerEvery(context, std::chrono::milliseconds(50),
                      [this] { session_.poll(); });  // For what it sends unasked.
  }

  void execute(const Tuple& input) {
    constexpr std::size_t kMostUntracked = 1024, kMostAwaited = 1'000'000;
    const Id id = ++lastId_;
    session_.send(tupleMessage(id, input.getSourceComponent(), input.getSourceStreamId(), input.getSourceTask(),
                               listOf(input.getValues())));
    (input.isTracked() ? tracked_ : untracked_).emplace(id, input);
    if (!input.isSystem()) {
      awaited_.insert(awaited_.end(), id);
      lastInputAt_ = context_.now();
    }
    // Their answers may never come.
    if (untracked_.size() > kMostUntracked) untracked_.erase(untracked_.begin());
    if (awaited_.size() > kMostAwaited) awaited_.erase(awaited_.begin());

    if (inLockstep_) return settle(id);
    if (++run_ >= longestRun_) return synchronize();
    if (!answersEachTuple_) sendHeartbeat();  // Its only sign of life, however long the run takes.
    if (std::exchange(runEndScheduled_, true)) return;
    runtimeTimer(context_, {}, [this] {
      runEndScheduled_ = false;
      if (run_ > 0) synchronize();
    });
  }
  void close() { session_.close(); }

 private:
  using Id = std::int64_t;

  static Value tupleMessage(Id id, std::string_view component, std::string_view stream, int task,
                            const Value& values) {
    return ValueMap{
        {"id", std::to_string(id)}, {"comp", component}, {"stream", stream}, {"task", task}, {"tuple", values}};
  }
  /// 0 for what it has not sent.
  static Id idOf(const Value& given) {
    const std::string_view digits = given.asString();
    Id id = 0;
    return std::from_chars(digits.data(), digits.data() + digits.size(), id).ptr == digits.data() + digits.size()
               ? id
               : 0;
  }

  void sendHeartbeat() {
    session_.ask(tupleMessage(++lastId_, kSystemComponent, "__heartbeat", kSystemTask, ValueList()));
  }

  void synchronize() {
    sendHeartbeat();
    session_.awaitSyncs();
    if (std::exchange(run_, 0) > 0) answersEachTuple_ = awaited_.empty();
    followAnswers();
  }

  /// Waits for all that the child does about one input, so that its speed decides nothing.
  void settle(Id input) {
    constexpr int kQuietLooks = 200;
    constexpr std::chrono::milliseconds kLook{5};
    sendHeartbeat();
    session_.awaitSyncs();
    if (!awaited_.contains(input)) return;
    for (int quiet = 0; quiet < kQuietLooks && awaited_.contains(input) && !session_.isIdle();)
      quiet = session_.poll(kLook) ? 0 : quiet + 1;
    sendHeartbeat();  // It may emit after its answer.
    session_.awaitSyncs();
  }

  void followAnswers() {
    static constexpr std::chrono::milliseconds kPollInterval{5};
    context_.setBusy(!awaited_.empty());
    if (awaited_.empty() || std::exchange(following_, true)) return;
    runtimeTimer(context_, kPollInterval, [this, due = std::chrono::steady_clock::now() + kPollInterval] {
      following_ = false;
      // A simulated clock would otherwise run ahead of the child, and time its tuples out.
      const auto early = std::chrono::ceil<std::chrono::milliseconds>(due - std::chrono::steady_clock::now());
      const bool mayWait = early.count() > 0 && !session_.isIdle();
      if (!session_.poll(mayWait ? early : std::chrono::milliseconds()) && !awaited_.empty()) giveUpIfIdle();
      followAnswers();
    });
  }

  void giveUpIfIdle() {
    const auto giveUpAfter = [this](keys::Key limit) {
      session_.warnOnce("silence", text::cat("has left ", text::count(awaited_.size(), "tuple"), " unanswered for ",
                                             limit, ", and is no longer waited for: ack each tuple"));
      awaited_.clear();
    };
    if (patienceWithTicks_ != Duration::zero()) {  // It may be saving them up for a tick.
      if (context_.now() - lastInputAt_ > patienceWithTicks_) giveUpAfter(keys::kMessageTimeout);
    } else if (session_.isIdle()) {
      awaited_.clear();
    } else if (session_.hasFallenSilent()) {
      giveUpAfter(keys::kSubprocessTimeout);
    }
  }

  const Tuple* find(Id id) const {
    for (const auto* inputs : {&tracked_, &untracked_}) {
      if (const auto found = inputs->find(id); found != inputs->end()) return &found->second;
    }
    return nullptr;
  }

  bool handle(ShellSession& session, std::string_view command, const Value& message) {
    if (command == "ack" || command == "fail") {
      answer(idOf(message["id"]), command == "ack");
    } else if (command == "emit") {
      emit(message);
    } else {
      session.warnOnce("command", text::cat("sends the unknown command ", text::quote(command.substr(0, 100)),
                                            ", which is ignored"));
    }
    return true;
  }

  void answer(Id id, bool ack) {
    if (const Tuple* input = find(id)) ack ? out_.ack(*input) : out_.fail(*input);
    tracked_.erase(id);
    untracked_.erase(id);
    awaited_.erase(id);
  }

  void emit(const Value& message) {
    const Value& given = message["anchors"];
    const Value ids = given.is(Value::Type::String) ? Value::list({given}) : given.isNull() ? ValueList() : given;
    std::vector<Tuple> anchors;
    for (const Value& id : ids.asList()) {
      if (const Tuple* anchor = find(idOf(id))) anchors.push_back(*anchor);
    }
    const ShellEmit asked(message);
    const TaskIds receivers = out_.send(asked.to, anchors, asked.values);
    if (asked.wantsTaskIds) session_.send(listOf(receivers));
  }

  TopologyContext& context_;
  OutputCollector& out_;
  std::int64_t longestRun_, run_ = 0;
  std::chrono::seconds patienceWithTicks_;
  bool inLockstep_;
  TimePoint lastInputAt_;
  Id lastId_ = 0;
  bool runEndScheduled_ = false, following_ = false, answersEachTuple_ = false;
  std::map<Id, Tuple> tracked_, untracked_;
  std::set<Id> awaited_;
  ShellSession session_;
};

void ShellBolt::prepare(const Config& conf, TopologyContext& context, OutputCollector& collector) {
  // A child need not answer an untracked tuple, so a barrier waits only for as long as the child is busy.
  KeptInputs::of(context).setHoldsBarriers(false);
  running_ = std::make_shared<Running>(launch(), conf, context, collector);
}
void ShellBolt::execute(const Tuple& input) { running_->execute(input); }
void ShellBolt::cleanup() { running_->close(); }

}  // namespace teacup
