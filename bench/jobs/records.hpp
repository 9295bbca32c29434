#pragma once

#include <simdjson.h>

#include <fstream>

#include "bench/plain_words.hpp"

// The jobs' records and settings, with the parsers and tables that all C++ engines use.
namespace bench::jobs {

/// Each block of words ends with it, so its count says how many blocks have been counted.
inline constexpr std::string_view kProbe = "#";
inline constexpr std::int64_t kWindow = 10'000, kSlide = 2000, kYahooLag = 2000, kNexmarkLag = 200;

/// Of times above 0.
inline std::int64_t roundUp(std::int64_t time, std::int64_t step) { return (time + step - 1) / step * step; }

/// The rest of a block of text is empty lines.
template <class Visit>
void forEachLine(std::string_view block, Visit&& visit) {
  for (std::size_t end = 0; (end = block.find('\n')) != std::string_view::npos && end != 0;
       block.remove_prefix(end + 1))
    visit(block.substr(0, end));
}

struct AdEvent {
  std::string_view ad, type;
  std::int64_t time;
};

class AdParser {
 public:
  AdParser() = default;
  AdParser(const AdParser& /*other*/) {}
  /// The line must have simdjson's padding behind it. The result is valid until the next call.
  AdEvent operator()(std::string_view line) {
    const simdjson::dom::object event = parser_.parse(line.data(), line.size(), false);
    return {event["ad_id"], event["event_type"], event["event_time"]};
  }

 private:
  simdjson::dom::parser parser_;
};

/// Each ad's campaign, by its number. DATA/ads has a line "AD NUMBER" for each.
class Campaigns {
 public:
  explicit Campaigns(const std::string& data) {
    std::ifstream file(data + "/ads");
    for (std::pair<std::string, std::int64_t> row; file >> row.first >> row.second;) rows_.push_back(row);
    byAd_.insert(rows_.begin(), rows_.end());
  }
  Campaigns(const Campaigns&) = delete;
  std::int64_t of(std::string_view ad) const { return byAd_.at(ad); }

 private:
  std::vector<std::pair<std::string, std::int64_t>> rows_;
  boost::unordered_flat_map<std::string_view, std::int64_t> byAd_;
};

/// NEXMark's events, with the fields that queries 5 and 8 read.
struct AuctionEvent {
  /// It is "person", "auction" or "bid".
  std::string_view kind;
  std::int64_t time;
  /// A person has its own id, an auction its seller's, and a bid its auction's.
  std::int64_t id;
  /// An auction has its reserve here, and a bid its price.
  std::int64_t price;
  /// Only a person has a name.
  std::string_view name;
};

/// The block must have simdjson's padding behind it.
template <class Visit>
void forEachEvent(std::string_view block, simdjson::dom::parser& parser, const Visit& visit) {
  forEachLine(block, [&](std::string_view line) {
    const simdjson::dom::object object = parser.parse(line.data(), line.size(), false);
    AuctionEvent event{object["kind"], object["time"], object["id"], object["price"], {}};
    if (event.kind == "person") event.name = object["name"];
    visit(event);
  });
}

}  // namespace bench::jobs
