#include "bench/job_data.hpp"

#include "bench/jobs/records.hpp"
#include "bench/jobs/run.hpp"
#include "bench/yahoo_data.hpp"

namespace bench {
namespace {

class BlockWriter {
 public:
  /// Each block ends in `trailer`, and then in empty lines.
  explicit BlockWriter(JobData& data, std::string trailer = "")
      : data_(data), file_(data.folder.path + "/blocks"), trailer_(std::move(trailer)) {}

  void add(std::string_view record, std::optional<std::int64_t> closes = {}) {
    if (block_.size() + record.size() + trailer_.size() > jobs::kBlockBytes) endBlock();
    block_ += record;
    closed_ = std::max(closed_, closes);
  }
  void endBlock() {
    (block_ += trailer_).resize(jobs::kBlockBytes, '\n');
    check((file_ << std::exchange(block_, "")).flush().good(), "cannot write to " + data_.folder.path);
    if (closed_) data_.closedBy.push_back(*closed_);
  }

 private:
  JobData& data_;
  std::ofstream file_;
  std::string trailer_, block_;
  std::optional<std::int64_t> closed_;
};

void writeWords(JobData& data) {
  constexpr std::size_t kPasses = 5;
  BlockWriter blocks(data, text::cat(jobs::kProbe, "\n"));
  for (std::size_t pass = 0; pass < kPasses; ++pass) {
    for (const std::string& line : Corpus::get().lines) blocks.add(line + '\n');
  }
  blocks.endBlock();
  data.records = kPasses * Corpus::get().words;
}

void writeAdEvents(JobData& data) {
  const YahooData& source = YahooData::usual();
  std::ofstream ads(data.folder.path + "/ads");
  std::map<std::string, std::size_t> numbers;
  for (const auto& [ad, campaign] : source.campaignsByAd)
    ads << ad << ' ' << numbers.try_emplace(campaign, numbers.size()).first->second << '\n';
  BlockWriter blocks(data);
  std::ifstream lines(source.eventsFile.path);
  constexpr std::string_view kTimeKey = R"("event_time":)";
  for (std::string line; std::getline(lines, line); ++data.records)
    blocks.add(line + '\n', std::stoll(line.substr(line.find(kTimeKey) + kTimeKey.size())) - jobs::kYahooLag - 1);
  blocks.endBlock();
}

/// In NEXMark's proportions: a person, three auctions and 46 bids, ten events to a millisecond. Half of the bids
/// are on a hot auction and the rest on the latest 100; three of four auctions are a hot seller's, and the rest
/// those of the latest 1,000 people.
void writeAuctionEvents(JobData& data) {
  Random random(1);
  BlockWriter blocks(data);
  std::int64_t persons = 1000, auctions = 1000;
  const auto below = [&](std::size_t limit) { return static_cast<std::int64_t>(random.below(limit)); };
  const auto choose = [&](std::int64_t latest, std::size_t hotOf, std::size_t among) {
    return below(hotOf) != 0 ? latest / 100 * 100 : latest - below(among);
  };
  for (const std::size_t count = scaled(10'000'000); data.records < count; ++data.records) {
    const std::size_t place = data.records % 50;
    const std::int64_t time =
        1'700'000'000'000 + static_cast<std::int64_t>(data.records / 10) - below(jobs::kNexmarkLag + 1);
    std::string line = text::cat(R"({"time":)", time, R"(,"price":)", 1 + below(10'000));
    if (place == 0) {
      ++persons;
      std::string name(16, ' ');
      for (char& letter : name) letter = static_cast<char>('a' + below(26));
      line += text::cat(R"(,"kind":"person","id":)", persons, R"(,"name":")", name, "\"");
    } else if (place <= 3) {
      line += text::cat(R"(,"kind":"auction","id":)", choose(persons, 4, 1000));
      ++auctions;
    } else {
      line += text::cat(R"(,"kind":"bid","id":)", choose(auctions, 2, 100));
    }
    blocks.add(line + "}\n", time - jobs::kNexmarkLag - 1);
  }
  blocks.endBlock();
}

}  // namespace

const JobData& JobData::of(const std::string& job) {
  static std::map<std::string, JobData> made;
  const std::string name = job.starts_with("nexmark") ? "auctions" : job + "-blocks";
  const auto [data, isNew] = made.try_emplace(name, name);
  if (isNew) (job == "wordcount" ? writeWords : job == "yahoo" ? writeAdEvents : writeAuctionEvents)(data->second);
  return data->second;
}

}  // namespace bench
