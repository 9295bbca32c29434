#pragma once

#include <teacup/components/basic_bolt.hpp>
#include <teacup/values/words.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

// The splitter and the table of a word count that takes one word at a time, as anybody would write it.
namespace bench {

template <class Visit>
void forEachWord(std::string_view text, const Visit& visit) {
  const char* at = text.data();
  const char* const end = at + text.size();
  while (at != end) {
    const char* start = at;
    while (at != end && !teacup::text::separatesWords(*at)) ++at;
    if (at != start) visit(std::string_view(start, at));
    if (at != end) ++at;
  }
}

using WordCounts = boost::unordered_flat_map<teacup::Value, std::int64_t, std::hash<teacup::Value>>;

/// Splits each line, and emits one word at a time.
class PlainSplitBolt : public teacup::BaseBasicBolt {
 public:
  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override { declarer.declare({"word"}); }
  void execute(const teacup::Tuple& input, teacup::BasicOutputCollector& out) override {
    forEachWord(input.getString(0), [&](std::string_view word) { out.emit({word}); });
  }
};

}  // namespace bench
