// The jobs on teacup::streams, each of which reads its file through a FileSpout of two tasks.
#include <teacup/connectors/file.hpp>
#include <teacup/streams.hpp>
#include <teacup/teacup.hpp>

#include <sys/stat.h>

#include "bench/jobs/records.hpp"
#include "bench/jobs/run.hpp"

namespace bench::jobs {
namespace {

using namespace teacup;
using namespace teacup::streams;
using connectors::FileSpout;
using std::chrono::milliseconds;

constexpr int kTasks = 2;

/// What the spout reads: the file itself or, in a paced run, a pipe that gets each block when it is due.
class SpoutInput {
 public:
  explicit SpoutInput(Run& run) : path_(run.data() + "/blocks") {
    if (!run.isPaced()) {
      run.dueTime(0);  // This starts the clock.
      return;
    }
    path_ = run.data() + "/pipe";
    std::filesystem::remove(path_);
    if (::mkfifo(path_.c_str(), S_IRUSR | S_IWUSR) != 0) throw Error("cannot make " + path_);
    writer_ = std::thread([this, &run] {
      std::ofstream pipe(path_);
      Run::Buffer buffer;
      for (std::size_t block = 0; block < run.blocks(); ++block) pipe << run.read(block, buffer) << std::flush;
    });
  }

  const std::string& path() const { return path_; }
  void awaitWriter() {
    if (writer_.joinable()) writer_.join();
  }

 private:
  std::string path_;
  std::thread writer_;
};

auto auctionEvents(StreamBuilder& builder, const SpoutInput& input, std::function<bool(ValuesView)> isWanted) {
  const FileSpout spout = FileSpout::jsonLines(input.path(), {"kind", "time", "id", "price", "name"})
                              .withOptional({"name"})
                              .withFilter(std::move(isWanted));
  const auto read = [](const Tuple& event) {
    const std::string_view name = event.getValue(4).isNull() ? "" : event.getString(4);
    return AuctionEvent{event.getString(0), event.getLong(1), event.getLong(2), event.getLong(3), name};
  };
  return builder.newStream(spout, read, kTasks);
}

Window<> watched(const Window<>& window, std::int64_t lag) {
  return window.withLag(milliseconds(lag)).withWatermarkInterval(milliseconds(10));
}

void complete(StreamBuilder& builder, SpoutInput& input, Run& run) {
  const StormTopology topology = builder.build();
  LocalCluster cluster;
  cluster.submitTopology("job", {}, topology);
  cluster.awaitCompletion("job");
  run.stop();
  input.awaitWriter();
}

void streamWordCount(Run& run) {
  struct Latest {
    void operator()(const Value& word, std::int64_t count) {
      if (counts == nullptr) counts = &(*tables)[(*taken)++];
      (*counts)[word] = count;
      if (word.asString() == kProbe) run->arrive(count);
    }
    Run* run;
    std::array<WordCounts, 2>* tables;
    std::atomic<std::size_t>* taken;  // Orders nothing.
    WordCounts* counts = nullptr;
  };
  std::array<WordCounts, 2> tables;
  std::atomic<std::size_t> taken = 0;
  SpoutInput input(run);
  StreamBuilder builder;
  builder.newStream(FileSpout::lines(input.path()), ValueMapper<std::string_view>(), kTasks)
      .flatMap<Value>([](std::string_view line, auto& emit) { text::forEachWord(line, emit); })
      .mapToPair([](const Value& word) { return std::pair(word, 1); })
      .countByKey()
      .forEach(Latest{&run, &tables, &taken});
  complete(builder, input, run);
  for (const WordCounts& counts : tables) {
    for (const auto& [word, count] : counts) run.write(word.asString(), count);
  }
}

void streamYahoo(Run& run) {
  const Campaigns campaigns(run.data());
  SpoutInput input(run);
  StreamBuilder builder;
  const FileSpout views =
      FileSpout::jsonLines(input.path(), {"ad_id", "event_type", "event_time"}).withFilter([](ValuesView event) {
        return event[1].asString() == "view";
      });
  const auto read = [](const Tuple& event) {
    return AdEvent{event.getString(0), event.getString(1), event.getLong(2)};
  };
  builder.newStream(views, read, kTasks)
      .window(watched(TumblingWindows::of(milliseconds(kWindow)), kYahooLag).withTimestamp(&AdEvent::time))
      .mapToPair([&campaigns](const AdEvent& event) { return std::pair(campaigns.of(event.ad), 1); })
      .countByKey()
      .withWindow()
      .forEach([&run](const auto& views) {
        run.write(views.end, views.value.first, views.value.second);
        run.arrive(views.end);
      });
  complete(builder, input, run);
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

void streamHotItems(Run& run) {
  SpoutInput input(run);
  StreamBuilder builder;
  auctionEvents(builder, input, [](ValuesView event) { return event[0].asString() == "bid"; })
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
  complete(builder, input, run);
}

void streamNewSellers(Run& run) {
  SpoutInput input(run);
  StreamBuilder builder;
  const auto [persons, auctions] =
      auctionEvents(builder, input, [](ValuesView event) { return event[0].asString() != "bid"; })
          .window(
              watched(TumblingWindows::of(milliseconds(kWindow)), kNexmarkLag).withTimestamp(&AuctionEvent::time))
          .branch([](const AuctionEvent& event) { return event.kind == "person"; },
                  [](const AuctionEvent&) { return true; });
  persons.mapToPair([](const AuctionEvent& person) { return std::pair(person.id, std::string(person.name)); })
      .join(auctions.mapToPair([](const AuctionEvent& auction) { return std::pair(auction.id, auction.price); }))
      .withWindow()
      .forEach([&run](const auto& row) {
        run.write(row.end, row.value.first, row.value.second.first, row.value.second.second);
        run.arrive(row.end);
      });
  complete(builder, input, run);
}

}  // namespace

void addStreams(Programs& programs) {
  programs.insert({{"teacup/wordcount", streamWordCount},
                   {"teacup/yahoo", streamYahoo},
                   {"teacup/nexmark5", streamHotItems},
                   {"teacup/nexmark8", streamNewSellers}});
}

}  // namespace bench::jobs
