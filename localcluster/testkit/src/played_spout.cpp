#include "played_spout.hpp"

#include <teacup/state/stateful_bolt.hpp>

#include <deque>

#include "event_time/lane_times.hpp"
#include "event_time/source_splits.hpp"
#include "state/guarantee.hpp"

namespace teacup::testkit {
namespace {

class PlayedSpout final : public IRichSpout {
 public:
  explicit PlayedSpout(std::shared_ptr<SpoutLog> log) : log_(std::move(log)) {}

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    out_ = &out;
    plays_ = context.getThisTaskIndex() == 0;
    if (!plays_) return;
    log_->wake = context.waker();
    splits_ = &SourceSplits::of(context);
    state_ = stateToRewindFrom(conf, context);
    if (state_ != nullptr) next_ = static_cast<std::size_t>(state_->get(kNext, 0).asLong());
    if (!log_->hasScriptedWatermarks) return;
    // The spout is never idle, however far the clock moves.
    splits_->list = [] { return std::vector<SourceSplits::Split>{{0, true}}; };
    setWatermark(state_ != nullptr ? state_->get(kWatermark, kNoTime).asLong() : kNoTime);
  }
  void nextTuple() override {
    if (!failed_.empty()) {
      emit(failed_.front());
      failed_.pop_front();
    } else if (plays_ && next_ < log_->entries.size()) {
      playNext();
    } else if (!plays_ || log_->hasEnded) {
      out_->finish();
    } else {
      out_->waitForWake();
    }
  }
  void ack(const Value& place) override { log_->acked.insert(static_cast<std::size_t>(place.asLong())); }
  void fail(const Value& place) override { failed_.push_back(static_cast<std::size_t>(place.asLong())); }

 private:
  static constexpr std::string_view kNext = "next";
  static constexpr std::string_view kWatermark = "watermark";

  void playNext() {
    const SpoutLog::Entry& entry = log_->entries[next_];
    if (entry.stream.empty()) {
      setWatermark(entry.watermark);
    } else if (state_ != nullptr || !log_->acked.contains(next_)) {
      emit(next_);
    }
    ++next_;
    if (state_ != nullptr) state_->put(kNext, next_);
  }
  void emit(std::size_t place) { out_->emit(log_->entries[place].stream, log_->entries[place].values, place); }
  void setWatermark(std::int64_t time) {
    splits_->scriptedWatermark = time;
    if (state_ != nullptr) state_->put(kWatermark, time);
    splits_->report();
  }

  std::shared_ptr<SpoutLog> log_;
  SpoutOutputCollector* out_ = nullptr;
  SourceSplits* splits_ = nullptr;
  KeyValueState* state_ = nullptr;
  bool plays_ = false;
  std::size_t next_ = 0;
  std::deque<std::size_t> failed_;
};

}  // namespace

std::unique_ptr<IRichSpout> playedSpout(std::shared_ptr<SpoutLog> log) {
  return std::make_unique<PlayedSpout>(std::move(log));
}

}  // namespace teacup::testkit
