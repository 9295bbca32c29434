#pragma once

#include "bench/process.hpp"

namespace bench {

/// Events in the form of Yahoo's streaming benchmark, about 250 bytes each: 1,000 ads of 100 campaigns, a third of
/// them views, 10 to a millisecond, and up to 2 s out of order.
struct YahooData {
  /// Views by campaign and window end.
  using Counts = std::map<std::pair<std::string, std::int64_t>, std::int64_t>;

  explicit YahooData(std::size_t count);
  static const YahooData& usual();
  static std::int64_t windowEnd(std::int64_t time) { return (time + 9999) / 10'000 * 10'000; }

  std::size_t events;
  ScratchFile eventsFile, adsFile;
  std::vector<std::pair<std::string, std::string>> campaignsByAd;
  Counts counts;
};

}  // namespace bench
