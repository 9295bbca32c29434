#pragma once

#include <teacup/components/adapter.hpp>

#include "services/operator_runtime.hpp"

// The bases of what the wiring passes put around a component.
namespace teacup {

/// Unlike a plain BoltWrapper, it hands runs of the user's tuples on whole. The others go through execute().
class RunForwarder : public BoltWrapper {
 public:
  using BoltWrapper::BoltWrapper;
  bool readsColumns() const override { return inner().readsColumns(); }
  void executeRun(TupleRun& run) override {
    if (run.upcoming().front().isSystem()) {
      passToExecute(run);
    } else {
      inner().executeRun(run);
    }
  }

 protected:
  /// Gives the run's tuples to this wrapper's own execute().
  void passToExecute(TupleRun& run) { IRichBolt::executeRun(run); }
};

/// Passes every call on to another spout.
class SpoutWrapper : public Adapter<IRichSpout, IRichSpout> {
 public:
  using Adapter::Adapter;
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    inner().open(conf, context, out);
  }
  void close() override { inner().close(); }
  void activate() override { inner().activate(); }
  void deactivate() override { inner().deactivate(); }
  void nextTuple() override { inner().nextTuple(); }
  void ack(const Value& messageId) override { inner().ack(messageId); }
  void fail(const Value& messageId) override { inner().fail(messageId); }
};

/// Stands between a spout and its task, to change the message ids.
class MessageIdFilter : public SpoutOutputCollector {
 public:
  void attach(SpoutOutputCollector& next) { next_ = &next; }
  TaskIds send(const Destination& to, ValuesView values, const Value& messageId) final {
    return next_->send(to, values, filter(messageId));
  }
  void finish() final { next_->finish(); }
  void waitForWake() final { next_->waitForWake(); }

 protected:
  SpoutOutputCollector& next() const { return *next_; }

 private:
  virtual Value filter(const Value& messageId) = 0;
  TaskIds sendOnDefaultStream(ValuesView values, const Value& messageId) final {
    return next_->emit(values, filter(messageId));
  }
  void report(std::string_view message) final { next_->reportError(message); }

  SpoutOutputCollector* next_ = nullptr;
};

/// Draws a positive number that tells this start of the task from its others. The user's random numbers stay as
/// they are.
inline std::int64_t drawLife(TopologyContext& context) {
  return static_cast<std::int64_t>(Random(context.random()).next() >> 1 | 1);
}

inline std::int64_t clockMilliseconds(const TopologyContext& context) {
  return context.now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace teacup
