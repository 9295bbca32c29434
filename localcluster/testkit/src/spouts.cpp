#include <teacup/cluster/replay.hpp>
#include <teacup/errors.hpp>
#include <teacup/testkit/spouts.hpp>
#include <teacup/text.hpp>

#include <deque>

#include "state/marks.hpp"

namespace teacup::testkit {

struct AckTracker::Record {
  std::mutex mutex;
  std::vector<Value> acked;
  std::vector<Value> failed;
};

AckTracker::AckTracker(std::string spout) : record_(std::make_shared<Record>()), spout_(std::move(spout)) {}

void AckTracker::prepare(const Config& /*conf*/, TopologyContext& context) {
  tracking_ = spout_.empty() ? !isSystemId(context.getThisComponentId()) : context.getThisComponentId() == spout_;
}

void AckTracker::spoutAck(const Value& messageId) {
  const std::scoped_lock lock(record_->mutex);
  if (tracking_) record_->acked.push_back(messageId);
}

void AckTracker::spoutFail(const Value& messageId) {
  const std::scoped_lock lock(record_->mutex);
  if (tracking_) record_->failed.push_back(messageId);
}

std::vector<Value> AckTracker::acked() const {
  const std::scoped_lock lock(record_->mutex);
  return record_->acked;
}

std::vector<Value> AckTracker::failed() const {
  const std::scoped_lock lock(record_->mutex);
  return record_->failed;
}

bool AckTracker::isAcked(const Value& messageId) const { return std::ranges::count(acked(), messageId) != 0; }
bool AckTracker::isFailed(const Value& messageId) const { return std::ranges::count(failed(), messageId) != 0; }

struct FeederSpout::Feed {
  std::mutex mutex;
  std::deque<std::pair<Values, Value>> tuples;
  std::vector<TaskWaker> wakers;
  bool finished = false;
};

FeederSpout::FeederSpout(Fields fields) : fields_(std::move(fields)), feed_(std::make_shared<Feed>()) {}

void FeederSpout::change(const std::function<void(Feed&)>& edit) {
  const std::scoped_lock lock(feed_->mutex);
  edit(*feed_);
  for (const TaskWaker& wake : feed_->wakers) wake();
}

void FeederSpout::feed(Values values, Value messageId) {
  if (values.size() != fields_.size()) {
    throw Error(text::cat("cannot feed ", values.toString(200), ", with ", text::count(values.size(), "value"),
                          ", to a spout with the fields ", text::list(fields_.toList())));
  }
  change([&](Feed& feed) {
    if (feed.finished) throw Error("cannot feed a spout after its finish()");
    feed.tuples.emplace_back(std::move(values), std::move(messageId));
  });
}

void FeederSpout::finish() {
  change([](Feed& feed) { feed.finished = true; });
}

void FeederSpout::open(const Config& /*conf*/, TopologyContext& context, SpoutOutputCollector& collector) {
  out_ = &collector;
  const std::scoped_lock lock(feed_->mutex);
  feed_->wakers.push_back(context.waker());
}

void FeederSpout::nextTuple() {
  std::unique_lock lock(feed_->mutex);
  if (feed_->tuples.empty()) {
    if (feed_->finished) {
      out_->finish();
    } else {
      out_->waitForWake();
    }
    return;
  }
  const auto [values, messageId] = std::move(feed_->tuples.front());
  feed_->tuples.pop_front();
  lock.unlock();
  out_->emit(values, messageId);
}

FixedTupleSpout::FixedTupleSpout(Fields fields, std::vector<Values> tuples, bool replayFailed)
    : fields_(std::move(fields)) {
  const std::string id = "FixedTupleSpout";
  StormTopology alone;
  alone.spouts[id].common.streams[std::string(kDefaultStream)] = {fields_};
  MockedSources sources{.replayFailed = replayFailed};
  sources.tuples[{id}] = std::move(tuples);
  script_ = sources.applyTo(alone).spouts.at(id).object.factory;
}

ComponentTraits FixedTupleSpout::traits() const { return {.marks = {marks::Rewinds()}}; }

void FixedTupleSpout::open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) {
  running_ = std::static_pointer_cast<IRichSpout>(std::shared_ptr(script_()));
  running_->open(conf, context, collector);
}

void FixedTupleSpout::fail(const Value& messageId) {
  answers_.spoutFail(messageId);
  running_->fail(messageId);
}

}  // namespace teacup::testkit
