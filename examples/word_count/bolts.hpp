#pragma once

#include <teacup/files/text_reader.hpp>
#include <teacup/teacup.hpp>

#include <unistd.h>

#include "words.hpp"

namespace word_count {

class SplitBolt : public teacup::BaseBasicBolt {
 public:
  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override { declarer.declare({"word"}); }
  void execute(const teacup::Tuple& input, teacup::BasicOutputCollector& out) override {
    forEachWord(input.getString(0), [&](std::string_view word) { out.emit({word}); });
  }
};

class CountBolt : public teacup::BaseBasicBolt {
 public:
  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"word", "count"});
  }
  void execute(const teacup::Tuple& input, teacup::BasicOutputCollector& out) override {
    out.emit({input.getValue(0), ++counts_[input.getValue(0)]});
  }
  // The same for many words. A loop that does nothing but look words up waits for several cache misses at once.
  void executeRun(teacup::TupleRun& run, teacup::OutputCollector& out) override {
    const std::span<const teacup::Tuple> words = run.takeAll();
    totals_.clear();
    for (const teacup::Tuple& word : words) totals_.push_back(++counts_[word.getValue(0)]);
    for (std::size_t i = 0; i < words.size(); ++i) {
      out.emit(words[i], {words[i].getValue(0), totals_[i]});
      out.ack(words[i]);
    }
  }

 private:
  WordCounts counts_;
  std::vector<std::int64_t> totals_;
};

/// Prints the counts at its cleanup. With a file, it writes them there instead, and each second as well.
class ReportBolt : public teacup::BaseBasicBolt {
 public:
  ReportBolt(std::size_t top, std::string file) : top_(top), file_(std::move(file)) {}

  teacup::Config getComponentConfiguration() const override { return teacup::Config().setTickTupleFreqSecs(1); }
  void prepare(const teacup::Config& /*conf*/, teacup::TopologyContext& /*context*/) override {
    start_ = last_ = teacup::now();
  }

  void execute(const teacup::Tuple& input, teacup::BasicOutputCollector& /*out*/) override { take(input); }
  void executeRun(teacup::TupleRun& run, teacup::OutputCollector& out) override {
    const std::span<const teacup::Tuple> inputs = run.takeAll();
    for (const teacup::Tuple& input : inputs) take(input);
    for (const teacup::Tuple& input : inputs) out.ack(input);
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
  void take(const teacup::Tuple& input) {
    if (input.isTick()) return showProgress();
    words_ += input.getLong(1) - std::exchange(counts_[input.getValue(0)], input.getLong(1));
  }

  void showProgress() {
    if (std::exchange(wordsShown_, words_) == words_) return;
    last_ = teacup::now();
    if (onTerminal_) std::cerr << '\r' << words_ << " words" << std::flush;
    if (!file_.empty()) teacup::writeTextFile(file_, table());
  }

  std::string table() const {
    std::vector<std::pair<std::int64_t, std::string_view>> rows;
    rows.reserve(counts_.size());
    for (const auto& [word, count] : counts_) rows.emplace_back(-count, word.asString());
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
  WordCounts counts_;
  std::int64_t words_ = 0, wordsShown_ = 0;
  teacup::TimePoint start_, last_;
};

}  // namespace word_count
