#include "bench/yahoo_data.hpp"

#include <teacup/text.hpp>

#include <array>
#include <fstream>

namespace bench {
namespace {

std::string uuidFrom(Random& random) {
  std::string id(36, '-');
  for (std::size_t at = 0; at < id.size(); ++at) {
    if (at != 8 && at != 13 && at != 18 && at != 23) id[at] = "0123456789abcdef"[random.below(16)];
  }
  return id;
}

}  // namespace

YahooData::YahooData(std::size_t count)
    : events(count), eventsFile(text::cat("events-", count, ".jsonl")), adsFile(text::cat("ads-", count, ".csv")) {
  constexpr std::array kAdTypes = {"banner", "modal", "sponsored-search", "mail", "mobile"};
  constexpr std::array kEventTypes = {"view", "click", "purchase"};
  Random random(1);
  std::ofstream ads(adsFile.path), lines(eventsFile.path);
  ads << "ad_id,campaign_id\n";
  for (std::string campaign; campaignsByAd.size() < 1000;) {
    if (campaignsByAd.size() % 10 == 0) campaign = uuidFrom(random);
    ads << campaignsByAd.emplace_back(uuidFrom(random), campaign).first << ',' << campaign << '\n';
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [ad, campaign] = campaignsByAd[random.below(campaignsByAd.size())];
    const std::size_t type = random.below(kEventTypes.size());
    const auto time = static_cast<std::int64_t>(1'700'000'000'000 + i / 10 - random.below(2001));
    lines << R"({"user_id":")" << uuidFrom(random) << R"(","page_id":")" << uuidFrom(random) << R"(","ad_id":")"
          << ad << R"(","ad_type":")" << kAdTypes[random.below(kAdTypes.size())] << R"(","event_type":")"
          << kEventTypes[type] << R"(","event_time":)" << time << R"(,"ip_address":"1.2.3.4"})" << '\n';
    if (type == 0) ++counts[{campaign, windowEnd(time)}];
  }
  check(lines.flush().good(), "cannot write " + eventsFile.path);
}

const YahooData& YahooData::usual() {
  static const YahooData kData(scaled(5'000'000));
  return kData;
}

}  // namespace bench
