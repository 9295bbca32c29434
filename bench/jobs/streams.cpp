// The jobs on teacup::streams. As "teacup", the spout deals out the numbers of blocks and the first stage reads
// them, as a Flink source does. As "teacup_records", the spout reads, and each record is a tuple.
#include <teacup/streams.hpp>
#include <teacup/teacup.hpp>

#include "bench/jobs/records.hpp"
#include "bench/jobs/run.hpp"

namespace bench::jobs {
namespace {

using namespace teacup;
using namespace teacup::streams;
using std::chrono::milliseconds;

/// Calls `emit` for each block that is due.
template <class Emit>
class BlockSpout : public BaseRichSpout {
 public:
  BlockSpout(Run& run, Emit emit) : run_(&run), emit_(std::move(emit)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"value"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override {
    if (next_ == run_->blocks()) return out_->finish();
    if (const auto due = run_->dueTime(next_); Run::Clock::now() >= due) emit_(next_++, *out_);
  }

 private:
  Run* run_;
  Emit emit_;
  SpoutOutputCollector* out_ = nullptr;
  std::size_t next_ = 0;
};

enum class Tuples { OfBlocks, OfRecords };

/// Texts that each hold whole records. `cut` splits a block into those of one record each.
template <Tuples kTuples, class Cut>
auto input(StreamBuilder& builder, Run& run, Cut cut) {
  if constexpr (kTuples == Tuples::OfBlocks) {
    const BlockSpout numbers(run, [](std::size_t block, SpoutOutputCollector& out) { out.emit({block}); });
    return builder.newStream(numbers, ValueMapper<std::size_t>())
        .repartition(2)
        .map([&run, buffer = Run::Buffer()](std::size_t block) mutable { return run.read(block, buffer); });
  } else {
    const BlockSpout records(
        run, [&run, cut, buffer = Run::Buffer()](std::size_t block, SpoutOutputCollector& out) mutable {
          cut(run.read(block, buffer), [&](std::string_view record) { out.emit({record}); });
        });
    return builder.newStream(records, ValueMapper<std::string_view>()).repartition(2);
  }
}

constexpr auto kIntoLines = [](std::string_view block, const auto& visit) { forEachLine(block, visit); };

template <Tuples kTuples>
auto auctionEvents(StreamBuilder& builder, Run& run) {
  const auto intoEvents = [](std::string_view block, const auto& visit) {
    forEachEvent(block, [&](const AuctionEvent& event) {
      visit({reinterpret_cast<const char*>(&event), sizeof event});
    });
  };
  return input<kTuples>(builder, run, intoEvents)
      .template flatMap<AuctionEvent>([](std::string_view text, auto& emit) { forEachEvent(text, emit); });
}

Window<> watched(const Window<>& window, std::int64_t lag) {
  return window.withLag(milliseconds(lag)).withWatermarkInterval(milliseconds(10));
}

template <Tuples kTuples>
void complete(StreamBuilder& builder, Run& run, bool hasWindows = true) {
  StormTopology topology = builder.build();
  // A watermark waits behind all that is queued, and the default of 4,096 blocks is a quarter of a gigabyte.
  if (kTuples == Tuples::OfBlocks && hasWindows)
    topology.bolts.at("stages-2").common.json_conf.put(keys::kReceiveBuffer, 32);
  LocalCluster cluster;
  cluster.submitTopology("job", {}, topology);
  cluster.awaitCompletion("job");
  run.stop();
}

template <Tuples kTuples>
void streamWordCount(Run& run) {
  struct Latest {
    void operator()(std::string_view word, std::int64_t count) {
      if (counts == nullptr) counts = &(*tables)[(*taken)++];
      (*counts)[word] = count;
      if (word == kProbe) run->arrive(count);
    }
    Run* run;
    std::array<WordCounts, 2>* tables;
    std::atomic<std::size_t>* taken;  // Orders nothing.
    WordCounts* counts = nullptr;
  };
  std::array<WordCounts, 2> tables;
  std::atomic<std::size_t> taken = 0;
  StreamBuilder builder;
  input<kTuples>(builder, run, kIntoLines)
      .template flatMap<std::string_view>([](std::string_view text, auto& emit) { forEachWord(text, emit); })
      .mapToPair([](std::string_view word) { return std::pair(word, 1); })
      .countByKey()
      .forEach(Latest{&run, &tables, &taken});
  complete<kTuples>(builder, run, false);
  for (const WordCounts& counts : tables) {
    for (const auto& [word, count] : counts) run.write(word.asString(), count);
  }
}

template <Tuples kTuples>
void streamYahoo(Run& run) {
  const Campaigns campaigns(run.data());
  StreamBuilder builder;
  input<kTuples>(builder, run, kIntoLines)
      .template flatMap<std::string_view>([padded = Run::Buffer()](std::string_view text, auto& emit) mutable {
        if constexpr (kTuples == Tuples::OfBlocks) {
          forEachLine(text, emit);
        } else {
          emit({padded.bytes.data(), text.copy(padded.bytes.data(), kBlockBytes)});
        }
      })
      .map(AdParser())
      .filter([](const AdEvent& event) { return event.type == "view"; })
      .window(watched(TumblingWindows::of(milliseconds(kWindow)), kYahooLag).withTimestamp(&AdEvent::time))
      .mapToPair([&campaigns](const AdEvent& event) { return std::pair(campaigns.of(event.ad), 1); })
      .countByKey()
      .withWindow()
      .forEach([&run](const auto& views) {
        run.write(views.end, views.value.first, views.value.second);
        run.arrive(views.end);
      });
  complete<kTuples>(builder, run);
}

/// The auctions with the most bids.
struct Hottest {
  using Best = std::pair<std::int64_t, std::vector<std::int64_t>>;
  static Best init() { return {}; }
  static Best apply(Best best, const std::pair<std::int64_t, std::int64_t>& bids) {
    return bids.second < best.first ? std::move(best) : merge(std::move(best), {bids.second, {bids.first}});
  }
  static Best merge(Best best, const Best& other) {
    if (other.first == best.first) best.second.insert(best.second.end(), other.second.begin(), other.second.end());
    return other.first > best.first ? other : best;
  }
  static Best result(const Best& best) { return best; }
};

template <Tuples kTuples>
void streamHotItems(Run& run) {
  StreamBuilder builder;
  auctionEvents<kTuples>(builder, run)
      .filter([](const AuctionEvent& event) { return event.kind == AuctionEvent::kBid; })
      .window(watched(SlidingWindows::of(milliseconds(kWindow), milliseconds(kSlide)), kNexmarkLag)
                  .withTimestamp(&AuctionEvent::time))
      .mapToPair([](const AuctionEvent& bid) { return std::pair(bid.id, 1); })
      .countByKey()
      .aggregate(Hottest())
      .withWindow()
      .forEach([&run](const InWindow<Hottest::Best>& hot) {
        for (const std::int64_t auction : hot.value.second) run.write(hot.end, auction, hot.value.first);
        run.arrive(hot.end);
      });
  complete<kTuples>(builder, run);
}

template <Tuples kTuples>
void streamNewSellers(Run& run) {
  StreamBuilder builder;
  const auto [persons, auctions] =
      auctionEvents<kTuples>(builder, run)
          .filter([](const AuctionEvent& event) { return event.kind != AuctionEvent::kBid; })
          .window(
              watched(TumblingWindows::of(milliseconds(kWindow)), kNexmarkLag).withTimestamp(&AuctionEvent::time))
          .branch([](const AuctionEvent& event) { return event.kind == AuctionEvent::kPerson; },
                  [](const AuctionEvent&) { return true; });
  persons.mapToPair([](const AuctionEvent& person) { return std::pair(person.id, std::string(person.nameText())); })
      .join(auctions.mapToPair([](const AuctionEvent& auction) { return std::pair(auction.id, auction.price); }))
      .withWindow()
      .forEach([&run](const auto& row) {
        run.write(row.end, row.value.first, row.value.second.first, row.value.second.second);
        run.arrive(row.end);
      });
  complete<kTuples>(builder, run);
}

template <Tuples kTuples>
void addStreamsAs(const std::string& engine, Programs& programs) {
  programs.insert({{engine + "/wordcount", streamWordCount<kTuples>},
                   {engine + "/yahoo", streamYahoo<kTuples>},
                   {engine + "/nexmark5", streamHotItems<kTuples>},
                   {engine + "/nexmark8", streamNewSellers<kTuples>}});
}

}  // namespace

void addStreams(Programs& programs) {
  addStreamsAs<Tuples::OfBlocks>("teacup", programs);
  addStreamsAs<Tuples::OfRecords>("teacup_records", programs);
}

}  // namespace bench::jobs
