#pragma once

#include <teacup/files/text_reader.hpp>
#include <teacup/teacup.hpp>

#include <unordered_map>

namespace word_count {

/// Streams a text in pieces that end between two words. The first pieces are its lines, which are easy to follow in
/// the dashboard. After those, a piece is all that has been read, which is much faster.
class SentenceSpout : public teacup::BaseRichSpout {
 public:
  /// Without a reader, it has a few sentences of its own.
  SentenceSpout(std::shared_ptr<teacup::TextReader> reader, bool reliable)
      : reader_(std::move(reader)), reliable_(reliable), text_(reader_ ? "" : kOwnSentences) {}

  bool isReliable() const { return reliable_; }

  void declareOutputFields(teacup::OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"sentence"});
  }
  void open(const teacup::Config& /*conf*/, teacup::TopologyContext& /*context*/,
            teacup::SpoutOutputCollector& out) override {
    out_ = &out;
  }

  void nextTuple() override {
    while (start_ == wholeUpTo_) {
      if (!reader_ && start_ == text_.size()) {
        out_->finish();
        return;
      }
      if (reader_ && !reader_->ready(0)) return;  // A pipe has nothing yet.
      readMore();
    }
    std::string_view piece = std::string_view(text_).substr(start_, wholeUpTo_ - start_);
    const std::size_t lineEnd = pieces_ < kLinesAtFirst ? piece.find('\n') : std::string_view::npos;
    piece = piece.substr(0, lineEnd);
    start_ += piece.size() + (lineEnd != std::string_view::npos ? 1 : 0);
    emit(piece);
  }
  void ack(const teacup::Value& id) override { unacked_.erase(id.asLong()); }
  void fail(const teacup::Value& id) override { out_->emit({unacked_.at(id.asLong())}, id); }

 private:
  static constexpr std::int64_t kLinesAtFirst = 2000;
  static constexpr const char* kOwnSentences =
      "my dog has fleas\n"
      "i like cold beverages\n"
      "the dog ate my homework\n"
      "don't have a cow man\n"
      "i don't think i like fleas\n";

  void readMore() {
    text_.erase(0, start_);
    start_ = 0;
    const std::size_t unfinishedWord = text_.size();
    if (reader_ && !reader_->read(text_)) reader_.reset();
    wholeUpTo_ = text_.size();
    if (!reader_) return;
    while (wholeUpTo_ > unfinishedWord && !teacup::text::separatesWords(text_[wholeUpTo_ - 1])) --wholeUpTo_;
    if (wholeUpTo_ == unfinishedWord) wholeUpTo_ = 0;
  }

  void emit(const teacup::Value& piece) {
    ++pieces_;
    if (reliable_) unacked_.emplace(pieces_, piece);
    out_->emit({piece}, reliable_ ? teacup::Value(pieces_) : nullptr);
  }

  std::shared_ptr<teacup::TextReader> reader_;
  bool reliable_;
  teacup::SpoutOutputCollector* out_ = nullptr;
  std::string text_;
  /// The text between these two places has not been emitted, and holds only whole words.
  std::size_t start_ = 0;
  std::size_t wholeUpTo_ = 0;
  std::int64_t pieces_ = 0;
  std::unordered_map<std::int64_t, teacup::Value> unacked_;
};

}  // namespace word_count
