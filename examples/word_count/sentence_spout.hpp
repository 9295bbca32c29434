#pragma once

#include <teacup/files/text_reader.hpp>
#include <teacup/teacup.hpp>

#include "words.hpp"

namespace word_count {

/// Streams a text line by line. A long line leaves in pieces, cut between words, so memory does not depend on it.
class SentenceSpout : public teacup::BaseRichSpout {
 public:
  enum class Cut {
    Lines,
    /// All the whole words that it has read, whatever their lines.
    Blocks,
  };

  /// Without a reader, it has a few sentences of its own.
  SentenceSpout(std::shared_ptr<teacup::TextReader> reader, bool reliable, Cut cut = Cut::Lines)
      : reader_(std::move(reader)), reliable_(reliable), cut_(cut) {
    if (!reader_)
      text_ =
          "my dog has fleas\ni like cold beverages\nthe dog ate my homework\ndon't have a cow man\ni don't think i "
          "like fleas\n";
  }

  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"sentence"});
  }
  void open(const teacup::Config& /*conf*/, teacup::TopologyContext& /*context*/,
            teacup::SpoutOutputCollector& out) override {
    out_ = &out;
  }

  void nextTuple() override {
    while (!(cut_ == Cut::Lines ? cutSentence() : cutBlock())) {
      if (!reader_) return start_ < text_.size() ? emit(text_.size()) : out_->finish();
      if (!reader_->ready(0)) return;  // A pipe that has nothing yet.
      text_.erase(0, start_);
      at_ -= std::exchange(start_, 0);
      if (!reader_->read(text_)) reader_.reset();
    }
  }
  void ack(const teacup::Value& id) override { unacked_.erase(id.asLong()); }
  void fail(const teacup::Value& id) override { out_->emit({unacked_.at(id.asLong())}, id); }

 private:
  static constexpr std::size_t kLongestPiece = 1000;

  bool cutSentence() {
    // Up to the longest piece only a line end counts, and find() is far quicker at those than a loop.
    const std::string_view piece = std::string_view(text_).substr(0, start_ + kLongestPiece);
    at_ = std::max(at_, std::min(piece.find('\n', at_), piece.size()));
    for (; at_ < text_.size(); ++at_) {
      if (!isSpace(text_[at_])) continue;
      emit(at_++);
      return true;
    }
    return false;
  }

  bool cutBlock() {
    std::size_t end = text_.size();
    while (end > at_ && !isSpace(text_[end - 1])) --end;
    const bool hasWords = end > at_;
    at_ = hasWords ? end : text_.size();
    if (hasWords) emit(end);
    return hasWords;
  }

  void emit(std::size_t end) {
    const teacup::Value sentence = std::string_view(text_).substr(start_, end - start_);
    start_ = at_;
    if (reliable_) unacked_.emplace(++lastId_, sentence);
    out_->emit({sentence}, reliable_ ? teacup::Value(lastId_) : nullptr);
  }

  std::shared_ptr<teacup::TextReader> reader_;
  bool reliable_;
  Cut cut_;
  teacup::SpoutOutputCollector* out_ = nullptr;
  std::string text_;
  std::size_t start_ = 0, at_ = 0;  // The next sentence begins at start_, and does not end before at_.
  std::int64_t lastId_ = 0;
  boost::unordered_flat_map<std::int64_t, teacup::Value> unacked_;
};

}  // namespace word_count
