#include <teacup/text.hpp>

#include "rig.hpp"

namespace teacup::testkit {

Tuple testTuple(Values values, const TupleOptions& options) {
  std::vector<std::string> names = options.fields.toList();
  while (options.fields.empty() && names.size() < values.size())
    names.push_back(text::cat("field", names.size() + 1));
  return {std::move(values), Fields(std::move(names)), options.component, options.stream, options.task};
}

Harness::Harness(const ComponentObject& object, const Config& conf, bool isSpout)
    : rig_(Rig::around(object, conf, isSpout)) {
  rig_->call([this] { rig_->start(); });
}

Harness::~Harness() = default;

Harness::Rig& Harness::rig() const {
  rig_->call();
  return *rig_;
}

const std::vector<Emitted>& Harness::emitted() const { return rig().emitted; }
const std::vector<std::string>& Harness::errors() const { return rig().errors; }
TimePoint Harness::now() const { return rig_->now(); }
const KeyValueState& Harness::state() const { return rig().rest().state(); }

std::vector<Values> Harness::readTuples(std::string_view stream) const {
  rig_->component().outputIndex(stream);  // Throws if there is none.
  std::vector<Values> tuples;
  for (const Emitted& one : emitted()) {
    if (one.stream == stream) tuples.push_back(one.values);
  }
  return tuples;
}

void Harness::advanceTime(Duration length) {
  rig_->call([&] { rig_->advanceTime(length); });
}
void Harness::endInput() {
  rig_->call([this] { rig_->endInput(); });
}
void Harness::checkpoint() {
  rig_->call([this] { rig_->checkpoint(); });
}
void Harness::restore() {
  rig_->call([this] { rig_->restore(); });
}

void BoltHarness::execute(const Tuple& input) {
  rig().call([&] { rig().execute(input); });
}
void BoltHarness::publish(const std::string& stateSpout, const Value& key, const Value& value) {
  rig().call([&] { rig().rest().publish(stateSpout, key, &value); });
}
void BoltHarness::retract(const std::string& stateSpout, const Value& key) {
  rig().call([&] { rig().rest().publish(stateSpout, key, nullptr); });
}
void BoltHarness::finishBatch(BatchId id) {
  rig().call([&] { rig().rest().finishBatch(id); });
}
void BoltHarness::cleanup() {
  rig().call([this] { rig().close(); });
}
const std::vector<Values>& BoltHarness::written() const { return rig().written.rows(); }
const std::vector<Tuple>& BoltHarness::acked() const { return rig().acked; }
const std::vector<Tuple>& BoltHarness::failed() const { return rig().failed; }

void SpoutHarness::nextTuple() {
  rig().call([this] { rig().nextTuple(); });
}
void SpoutHarness::ack(const Value& messageId) {
  rig().call([&] { rig().answerTree(messageId, true); });
}
void SpoutHarness::fail(const Value& messageId) {
  rig().call([&] { rig().answerTree(messageId, false); });
}
void SpoutHarness::close() {
  rig().call([this] { rig().close(); });
}
bool SpoutHarness::finished() const { return rig().hasFinished(); }
std::map<Value, Value> SpoutHarness::table() const { return rig().rest().table(); }

}  // namespace teacup::testkit
