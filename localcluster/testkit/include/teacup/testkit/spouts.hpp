#pragma once

#include <teacup/components/context.hpp>

namespace teacup::testkit {

/// Records the answers that spouts get. Copies share one record, and any thread may read it.
/// Give it to TopologyBuilder::addTaskHook to track any spout.
class AckTracker : public ITaskHook {
 public:
  /// Tracks only that spout; by default, all of the user's.
  explicit AckTracker(std::string spout = "");

  /// The message ids are in the order of their answers.
  std::vector<Value> acked() const;
  std::vector<Value> failed() const;
  bool isAcked(const Value& messageId) const;
  bool isFailed(const Value& messageId) const;

  void prepare(const Config& conf, TopologyContext& context) override;
  void spoutAck(const Value& messageId) override;
  void spoutFail(const Value& messageId) override;

 private:
  struct Record;
  std::shared_ptr<Record> record_;
  std::string spout_;
  bool tracking_ = true;
};

/// Emits what the test feeds it. Copies share one feed, and any thread may use it.
class FeederSpout : public BaseRichSpout {
 public:
  ///@{
  /// The spout declares these fields on its default stream.
  explicit FeederSpout(Fields fields);
  FeederSpout(std::initializer_list<std::string> fields) : FeederSpout(Fields(fields)) {}
  ///@}

  /// Without a message id, the tuple is not tracked. The wrong number of values throws teacup::Error.
  void feed(Values values, Value messageId = {});
  /// Lets the topology complete once all that has been fed is done. Nothing may be fed after it.
  void finish();
  ///@{
  /// The message ids are in the order of their answers.
  std::vector<Value> acked() const { return answers_.acked(); }
  std::vector<Value> failed() const { return answers_.failed(); }
  ///@}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(fields_); }
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) override;
  void nextTuple() override;
  void ack(const Value& messageId) override { answers_.spoutAck(messageId); }
  void fail(const Value& messageId) override { answers_.spoutFail(messageId); }

 private:
  struct Feed;
  void change(const std::function<void(Feed&)>& edit);

  Fields fields_;
  std::shared_ptr<Feed> feed_;
  AckTracker answers_;
  SpoutOutputCollector* out_ = nullptr;
};

/// Emits these tuples, shared out among its tasks, and finishes. A tuple's message id is its place, from 0.
class FixedTupleSpout : public BaseRichSpout {
 public:
  /// With `replayFailed`, a tuple that fails is emitted again.
  FixedTupleSpout(Fields fields, std::vector<Values> tuples, bool replayFailed = false);

  ///@{
  /// The message ids are in the order of their answers.
  std::vector<Value> acked() const { return answers_.acked(); }
  std::vector<Value> failed() const { return answers_.failed(); }
  ///@}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(fields_); }
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) override;
  ComponentTraits traits() const override;
  void nextTuple() override { running_->nextTuple(); }
  void ack(const Value& messageId) override { answers_.spoutAck(messageId); }
  void fail(const Value& messageId) override;

 private:
  Fields fields_;
  ComponentFactory script_;
  AckTracker answers_;
  std::shared_ptr<IRichSpout> running_;
};

}  // namespace teacup::testkit
