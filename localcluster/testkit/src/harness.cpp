#include <teacup/text.hpp>

#include "harness_driver.hpp"

namespace teacup::testkit {

Tuple testTuple(Values values, const TupleOptions& options) {
  std::vector<std::string> names = options.fields.toList();
  while (options.fields.empty() && names.size() < values.size()) {
    names.push_back(text::cat("field", names.size() + 1));
  }
  return {std::move(values), Fields(std::move(names)), options.component, options.stream, options.task};
}

Harness::Harness(const ComponentObject& object, const Config& conf, bool isSpout)
    : driver_(Driver::around(object, conf, isSpout)) {
  driver_->call([this] { driver_->start(); });
}

Harness::~Harness() = default;

Harness::Driver& Harness::driver() const {
  driver_->call();
  return *driver_;
}

const std::vector<Emitted>& Harness::emitted() const { return driver().emitted; }
const std::vector<std::string>& Harness::errors() const { return driver().errors; }
TimePoint Harness::now() const { return driver_->now(); }
const KeyValueState& Harness::state() const { return driver().rest().state(); }

std::vector<Values> Harness::readTuples(std::string_view stream) const {
  driver_->component().outputIndex(stream);  // Throws if there is none.
  std::vector<Values> tuples;
  for (const Emitted& one : emitted()) {
    if (one.stream == stream) tuples.push_back(one.values);
  }
  return tuples;
}

void Harness::advanceTime(Duration length) {
  driver_->call([&] { driver_->advanceTime(length); });
}
void Harness::endInput() {
  driver_->call([this] { driver_->endInput(); });
}
void Harness::checkpoint() {
  driver_->call([this] { driver_->checkpoint(); });
}
void Harness::restore() {
  driver_->forgetStall();
  driver_->call([this] { driver_->restore(); });
}

void BoltHarness::execute(const Tuple& input) {
  driver().call([&] { driver().execute(input); });
}
void BoltHarness::publish(const std::string& stateSpout, const Value& key, const Value& value) {
  driver().call([&] { driver().rest().publish(stateSpout, key, &value); });
}
void BoltHarness::retract(const std::string& stateSpout, const Value& key) {
  driver().call([&] { driver().rest().publish(stateSpout, key, nullptr); });
}
void BoltHarness::finishBatch(BatchId id) {
  driver().call([&] { driver().rest().finishBatch(id); });
}
void BoltHarness::cleanup() {
  driver().call([this] { driver().close(); });
}
const std::vector<Values>& BoltHarness::written() const { return driver().written.rows(); }
const std::vector<Tuple>& BoltHarness::acked() const { return driver().acked; }
const std::vector<Tuple>& BoltHarness::failed() const { return driver().failed; }

void SpoutHarness::nextTuple() {
  driver().call([this] { driver().nextTuple(); });
}
void SpoutHarness::ack(const Value& messageId) {
  driver().call([&] { driver().answerTree(messageId, true); });
}
void SpoutHarness::fail(const Value& messageId) {
  driver().call([&] { driver().answerTree(messageId, false); });
}
void SpoutHarness::close() {
  driver().call([this] { driver().close(); });
}
bool SpoutHarness::finished() const { return driver().hasFinished(); }
std::map<Value, Value> SpoutHarness::table() const { return driver().rest().table(); }

}  // namespace teacup::testkit
