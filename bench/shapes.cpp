// The data path under ten shapes of tuple and graph: one spout into two bolt tasks, or into a chain.
#include <teacup/text.hpp>

#include "bench/support.hpp"

namespace bench {
namespace {

/// Emits `count` tuples through `emit`, which is given the collector and the tuple's number.
template <class Emit>
class ShapeSpout : public BaseRichSpout {
 public:
  ShapeSpout(std::string_view stream, Fields fields, std::size_t count, Emit emit)
      : stream_(stream), fields_(std::move(fields)), count_(count), emit_(std::move(emit)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declareStream(stream_, fields_);
  }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override { next_ == count_ ? out_->finish() : emit_(*out_, next_++); }

 private:
  std::string stream_;
  Fields fields_;
  std::size_t count_, next_ = 0;
  Emit emit_;
  SpoutOutputCollector* out_ = nullptr;
};

struct Shape {
  std::size_t tuples;
  Fields fields = {"value"};
  Grouping grouping = {};
  std::string_view stream = kDefaultStream;
  int subscribers = 1;
};

template <class Emit>
void addShape(const std::string& name, const Shape& shape, const Emit& emit) {
  add("shape/" + name, 3, [shape, emit] {
    const std::size_t count = scaled(shape.tuples);
    TopologyBuilder builder;
    builder.setSpout("source", ShapeSpout(shape.stream, shape.fields, count, emit));
    for (int sink = 0; sink < shape.subscribers; ++sink)
      builder.setBolt(text::cat("sink", sink), sinkBolt(), 2)
          .grouping({"source", std::string(shape.stream)}, shape.grouping);
    LocalCluster cluster;
    return Figures{{"per_second", static_cast<double>(count) / complete(cluster, builder, "sink0", count)}};
  });
}

void addChain(const std::string& name, std::size_t tuples, bool acking) {
  add("shape/" + name, 3, [=] {
    constexpr int kMaps = 8;
    const std::size_t count = scaled(tuples);
    TopologyBuilder builder;
    builder.setSpout("map0", countingSpout(count, acking));
    for (int map = 1; map <= kMaps; ++map) {
      builder
          .setBolt(text::cat("map", map),
                   basicBolt({"value"}, [](const Tuple& in, auto& out) { out.emit({in.getLong(0) + 1}); }))
          .shuffleGrouping(text::cat("map", map - 1));
    }
    LocalCluster cluster;
    const double seconds = complete(cluster, builder, text::cat("map", kMaps), count);
    return Figures{{"per_second", static_cast<double>(count) / seconds}};
  });
}

constexpr std::size_t kTexts = 1024;

/// Each emit makes its Value anew from one of these, as a parser's would.
std::vector<std::string> hexTexts(std::size_t length) {
  Random random(length);
  std::vector<std::string> texts(kTexts, std::string(length, ' '));
  for (std::string& text : texts) {
    for (char& digit : text) digit = "0123456789abcdef"[random.below(16)];
  }
  return texts;
}

void addShapes() {
  using Out = SpoutOutputCollector;
  const auto byFields = [](Fields key) { return Grouping{Grouping::Kind::Fields, std::move(key)}; };
  const auto integer = [](Out& out, std::size_t n) { out.emit({n}); };
  const auto texts = [](std::size_t length) {
    return [all = hexTexts(length)](Out& out, std::size_t n) { out.emit({all[n % kTexts]}); };
  };
  constexpr std::size_t kUuid = 36;

  addShape("integer", {20'000'000}, integer);
  addShape("named_stream", {.tuples = 20'000'000, .stream = "numbers"},
           [](Out& out, std::size_t n) { out.emit("numbers", {n}); });
  addShape("two_subscribers", {.tuples = 10'000'000, .subscribers = 2}, integer);
  addShape("by_two_integers", {15'000'000, {"a", "b"}, byFields({"a", "b"})}, [](Out& out, std::size_t n) {
    out.emit({n, n / 7});
  });
  addShape("by_uuid", {6'000'000, {"id"}, byFields({"id"})}, texts(kUuid));
  addShape("string60", {8'000'000}, texts(60));
  addShape("string400", {4'000'000}, texts(400));
  addShape("seven_fields", {4'000'000, {"user", "page", "ad", "kind", "event", "time", "ip"}, byFields({"ad"})},
           [ids = hexTexts(kUuid)](Out& out, std::size_t n) {
             out.emit({ids[n % kTexts], ids[n * 3 % kTexts], ids[n * 7 % kTexts], "banner", "view", n, "10.0.0.1"});
           });
  addChain("chain", 5'000'000, false);
  addChain("chain_acked", 3'000'000, true);
}

const Suite kShapes(addShapes);

}  // namespace
}  // namespace bench
