// The jobs on one thread, with nothing between the input and the tables.
#include "bench/jobs/records.hpp"
#include "bench/jobs/run.hpp"

namespace bench::jobs {
namespace {

using CountsById = boost::unordered_flat_map<std::int64_t, std::int64_t>;

/// `take` returns the greatest time in its block. `fire` is given the time up to which windows have closed.
template <class Take, class Fire>
void loopWithWindows(Run& run, std::int64_t lag, const Take& take, const Fire& fire) {
  Run::Buffer buffer;
  for (std::size_t block = 0; block < run.blocks(); ++block) fire(take(run.read(block, buffer)) - lag - 1);
  fire(INT64_MAX);
  run.stop();
}

void loopWordCount(Run& run) {
  Run::Buffer buffer;
  WordCounts counts;
  for (std::size_t block = 0; block < run.blocks(); ++block) {
    forEachWord(run.read(block, buffer), [&](std::string_view word) { ++counts[word]; });
    run.arrive(counts[kProbe]);
  }
  run.stop();
  for (const auto& [word, count] : counts) run.write(word.asString(), count);
}

void loopYahoo(Run& run) {
  const Campaigns campaigns(run.data());
  AdParser parse;
  std::map<std::int64_t, CountsById> windows;
  const auto take = [&](std::string_view block) {
    std::int64_t latest = 0;
    forEachLine(block, [&](std::string_view line) {
      const AdEvent event = parse(line);
      latest = std::max(latest, event.time);
      if (event.type == "view") ++windows[roundUp(event.time, kWindow)][campaigns.of(event.ad)];
    });
    return latest;
  };
  loopWithWindows(run, kYahooLag, take, [&](std::int64_t closed) {
    for (; !windows.empty() && windows.begin()->first <= closed; windows.erase(windows.begin())) {
      for (const auto& [campaign, views] : windows.begin()->second)
        run.write(windows.begin()->first, campaign, views);
      run.arrive(windows.begin()->first);
    }
  });
}

void loopHotItems(Run& run) {
  std::map<std::int64_t, CountsById> panes;
  CountsById bids;
  simdjson::dom::parser parser;
  std::int64_t fired = 0;
  const auto take = [&](std::string_view block) {
    std::int64_t latest = 0, end = 0;
    CountsById* pane = nullptr;
    forEachEvent(block, parser, [&](const AuctionEvent& event) {
      latest = std::max(latest, event.time);
      if (event.kind != "bid") return;
      if (event.time > end || event.time <= end - kSlide) pane = &panes[end = roundUp(event.time, kSlide)];
      ++(*pane)[event.id];
    });
    return latest;
  };
  loopWithWindows(run, kNexmarkLag, take, [&](std::int64_t closed) {
    while (!panes.empty() && std::max(fired + kSlide, panes.begin()->first) <= closed) {
      fired = std::max(fired + kSlide, panes.begin()->first);
      std::int64_t most = 0;
      bids.clear();
      for (auto pane = panes.begin(); pane != panes.upper_bound(fired); ++pane) {
        for (const auto& [auction, count] : pane->second) most = std::max(most, bids[auction] += count);
      }
      for (const auto& [auction, count] : bids) {
        if (count == most) run.write(fired, auction, count);
      }
      run.arrive(fired);
      panes.erase(fired + kSlide - kWindow);
    }
  });
}

void loopNewSellers(Run& run) {
  struct Window {
    boost::unordered_flat_map<std::int64_t, std::string> persons;
    std::vector<std::pair<std::int64_t, std::int64_t>> auctions;
  };
  std::map<std::int64_t, Window> windows;
  simdjson::dom::parser parser;
  const auto take = [&](std::string_view block) {
    std::int64_t latest = 0;
    forEachEvent(block, parser, [&](const AuctionEvent& event) {
      latest = std::max(latest, event.time);
      if (event.kind == "person") windows[roundUp(event.time, kWindow)].persons[event.id] = event.name;
      if (event.kind == "auction")
        windows[roundUp(event.time, kWindow)].auctions.emplace_back(event.id, event.price);
    });
    return latest;
  };
  loopWithWindows(run, kNexmarkLag, take, [&](std::int64_t closed) {
    for (; !windows.empty() && windows.begin()->first <= closed; windows.erase(windows.begin())) {
      const auto& [end, window] = *windows.begin();
      for (const auto& [seller, reserve] : window.auctions) {
        if (const auto person = window.persons.find(seller); person != window.persons.end())
          run.write(end, seller, person->second, reserve);
      }
      run.arrive(end);
    }
  });
}

}  // namespace

void addLoops(Programs& programs) {
  programs.insert({{"loop/wordcount", loopWordCount},
                   {"loop/yahoo", loopYahoo},
                   {"loop/nexmark5", loopHotItems},
                   {"loop/nexmark8", loopNewSellers}});
}

}  // namespace bench::jobs
