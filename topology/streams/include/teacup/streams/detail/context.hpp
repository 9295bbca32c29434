#pragma once

#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>
#include <teacup/windows/tuple_window.hpp>

namespace teacup::streams::detail {

class Combiner;

struct Bounds {
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool further = false;
  bool part = false;
  bool early = false;
  std::span<const WindowBounds> replaced = {};
  bool mayBeTakenBack = true;
};

/// Holds what the stages of one task share: where they emit, what the element at hand stems from, and the inputs
/// that wait for the combiners.
class StageContext {
 public:
  /// A stretch of the tuples that are held.
  struct AnchorRange {
    std::uint32_t from;
    std::uint32_t to;
  };

  /// Says who is to see the element at hand. A follower is a bolt that takes the results of each window.
  enum class Audience { Everyone, Followers, FollowersToRetract };
  /// It is given the places of a row's two values. A place past the last of its side stands for no value.
  using RowTaker = std::function<void(std::size_t left, std::size_t right)>;

  void open(const Config& conf, TopologyContext& context, OutputCollector& out);
  void addCombiner(Combiner& combiner);
  std::atomic<std::uint64_t>& elementsOfStage(int number, std::string_view name) const;

  /// The elements that follow stem from these anchors.
  void begin(Anchors anchors, bool areTracked, const teacup::detail::Provenance& provenance) {
    anchors_ = anchors;
    isTracked_ = areTracked;
    provenance_ = provenance;
    heldRange_.reset();
  }
  /// Runs `stages` for one input, and answers it. FailedException fails it.
  template <class Stages>
  void execute(const Tuple& input, const Stages& stages) {
    begin({&input, 1}, input.isTracked(), input.data().provenance);
    try {
      stages();
    } catch (const FailedException&) {
      failAnchors();
      return;
    }
    ack(input);
  }
  void emit(std::string_view stream, ValuesView values) {
    if (isForEveryone()) out_->emit(stream, anchors_, values);
  }
  bool isForEveryone() const { return audience == Audience::Everyone; }
  /// Acks the input once all that may stem from it has been emitted.
  void ack(const Tuple& input);
  void failAnchors();

  /// Has the combiners emit.
  void flush();
  /// Flushes if the combiners have held anything for long.
  void flushIfDue();

  // The combiners use these.
  bool isTracked() const { return isTracked_; }
  const teacup::detail::Provenance& provenance() const { return provenance_; }
  void noteHolding();
  /// Keeps the present anchors until the next flush.
  AnchorRange holdAnchors();
  Anchors held(AnchorRange range) const { return Anchors(held_).subspan(range.from, range.to - range.from); }
  void emitCombined(std::string_view stream, Anchors anchors, const teacup::detail::Provenance& from,
                    ValuesView values);
  void emitCombinedRun(std::string_view stream, const teacup::detail::Provenance& from, ColumnsView columns);
  TopologyContext& task() const { return *context_; }

  /// This is the time of the element at hand, on its way to a window on event time.
  std::int64_t time = 0;
  /// If that window has a stream for late tuples, this is what would go there.
  Value original;
  /// This is the window of the result at hand.
  Bounds window;
  Audience audience = Audience::Everyone;
  /// In the bolt of a join, this goes through the rows of the result at hand.
  std::function<void(const RowTaker&)> forEachRow;

 private:
  void flushWhenDrained();
  bool awaitsMoreInput();

  const Config* conf_ = nullptr;
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  std::optional<teacup::detail::Provenance>* emitsAs_ = nullptr;
  std::vector<Combiner*> combiners_;
  Anchors anchors_;
  bool isTracked_ = false;
  teacup::detail::Provenance provenance_;
  std::optional<AnchorRange> heldRange_;
  std::vector<Tuple> held_;
  std::vector<Tuple> unacked_;
  TimePoint holdsSince_ = kNever;
};

}  // namespace teacup::streams::detail
