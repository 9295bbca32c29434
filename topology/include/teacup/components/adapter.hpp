#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// Presents a component of the kind `Inner` as one of the kind `Outer`, with the same streams and config.
template <class Outer, class Inner>
class Adapter : public Outer {
 public:
  explicit Adapter(std::unique_ptr<Inner> inner) : inner_(std::move(inner)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { inner_->declareOutputFields(declarer); }
  Config getComponentConfiguration() const override { return inner_->getComponentConfiguration(); }

  Inner& inner() const { return *inner_; }

 protected:
  /// An adapter calls this if it has lent the component something of its own, which must outlive the component.
  void destroyInner() { inner_.reset(); }

 private:
  std::unique_ptr<Inner> inner_;
};

/// Passes every call on to another bolt. Derive from it to add to any bolt's behaviour.
class BoltWrapper : public Adapter<IRichBolt, IRichBolt> {
 public:
  using Adapter::Adapter;
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    inner().prepare(conf, context, out);
  }
  void execute(const Tuple& input) override { inner().execute(input); }
  void cleanup() override { inner().cleanup(); }
};

/// Passes every call on. Derive from it to stand between a bolt and its task.
class ForwardingCollector : public OutputCollector {
 public:
  /// Sets the collector that gets the calls, which must outlive this one.
  void attach(OutputCollector& next) { next_ = &next; }
  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    return next_->send(to, anchors, values);
  }
  void ack(const Tuple& input) override { next_->ack(input); }
  void fail(const Tuple& input) override { next_->fail(input); }
  void resetTimeout(const Tuple& input) override { next_->resetTimeout(input); }
  void deferAck(const Tuple& input, DeferredAcks& held) override { next_->deferAck(input, held); }
  void release(DeferredAcks& held, bool succeeded) override { next_->release(held, succeeded); }

 protected:
  OutputCollector& next() const { return *next_; }
  void report(std::string_view message) override { next_->reportError(message); }

 private:
  OutputCollector* next_ = nullptr;
};

}  // namespace teacup
