#pragma once

#include <teacup/files/text_reader.hpp>
#include <teacup/teacup.hpp>

#include <unistd.h>

namespace word_count {

class SplitBolt : public teacup::BaseBasicBolt {
 public:
  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override { declarer.declare({"word"}); }
  void execute(const teacup::Tuple& input, teacup::BasicOutputCollector& out) override {
    teacup::text::splitWords(input.getString(0),
                             [&](std::span<const teacup::Value> words) { out.emitRun({words}); });
  }
};

class CountBolt : public teacup::BaseColumnBolt {
 public:
  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"word", "count"});
  }
  void execute(const teacup::ColumnRun& input, teacup::BasicOutputCollector& out) override {
    const std::span<const teacup::Value> words = input.getColumn(0);
    totals_.resize(words.size());
    counts_.update(words, [this](std::size_t row, std::int64_t& count) { totals_[row] = ++count; });
    out.emitRun({words, totals_});
  }

 private:
  teacup::ValueTable<std::int64_t> counts_;
  teacup::ValueList totals_;
};

/// Prints the counts at its cleanup. With a file, it writes them there instead, and each second as well.
class ReportBolt : public teacup::BaseColumnBolt {
 public:
  ReportBolt(std::size_t top, std::string file) : top_(top), file_(std::move(file)) {}

  teacup::Config getComponentConfiguration() const override { return teacup::Config().setTickTupleFreqSecs(1); }
  void prepare(const teacup::Config& /*conf*/, teacup::TopologyContext& /*context*/) override {
    start_ = last_ = teacup::now();
  }

  void execute(const teacup::ColumnRun& input, teacup::BasicOutputCollector& /*out*/) override {
    if (input.isTick()) {
      showProgress();
      return;
    }
    const std::span<const teacup::Value> words = input.getColumn(0);
    const std::span<const teacup::Value> totals = input.getColumn(1);
    counts_.update(words, [&](std::size_t row, std::int64_t& count) {
      words_ += totals[row].asLong() - count;
      count = totals[row].asLong();
    });
  }

  void cleanup() override {
    const double seconds =
        std::chrono::duration<double>((words_ == wordsShown_ && words_ > 0 ? last_ : teacup::now()) - start_)
            .count();
    if (!file_.empty()) {
      teacup::writeTextFile(file_, table());
    } else if (!(std::cout << table() << std::flush)) {
      throw teacup::Error("cannot write to standard output");
    }
    std::cerr << (onTerminal_ ? "\r\033[K" : "") << words_ << " words, " << counts_.size() << " distinct";
    if (seconds > 0)
      std::cerr << ", " << static_cast<std::int64_t>(static_cast<double>(words_) / seconds) << " words per second";
    std::cerr << '\n';
  }

 private:
  void showProgress() {
    if (std::exchange(wordsShown_, words_) == words_) return;
    last_ = teacup::now();
    if (onTerminal_) std::cerr << '\r' << words_ << " words" << std::flush;
    if (!file_.empty()) teacup::writeTextFile(file_, table());
  }

  std::string table() const {
    std::vector<std::pair<std::int64_t, std::string_view>> rows;
    rows.reserve(counts_.size());
    counts_.forEach(
        [&](const teacup::Value& word, std::int64_t count) { rows.emplace_back(-count, word.asString()); });
    std::sort(rows.begin(), rows.end());
    rows.resize(std::min(top_, rows.size()));
    std::string lines;
    for (const auto& [negated, word] : rows)
      lines.append(word).append("\t").append(std::to_string(-negated)).append("\n");
    return lines;
  }

  std::size_t top_;
  std::string file_;
  bool onTerminal_ = ::isatty(STDERR_FILENO) != 0;
  teacup::ValueTable<std::int64_t> counts_;
  std::int64_t words_ = 0, wordsShown_ = 0;
  teacup::TimePoint start_, last_;
};

}  // namespace word_count
