#pragma once

#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>

#include <array>

namespace teacup::streams::detail {

class Combiner;

struct Bounds {
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool further = false;
};

/// One side of the join at hand.
struct JoinSide {
  /// This many of its first values were joined in an earlier firing.
  std::size_t alreadyJoined = 0;
  /// These are the tracked tuples of the other values. With `isByPlace`, there is one for each value.
  std::vector<Tuple> tuples = {};
  bool isByPlace = false;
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

  void open(const Config& conf, TopologyContext& context, OutputCollector& out);
  void addCombiner(Combiner& combiner);

  /// The elements that follow stem from these anchors.
  void begin(Anchors anchors, bool areTracked, const teacup::detail::Provenance& provenance) {
    anchors_ = anchors;
    isTracked_ = areTracked;
    provenance_ = provenance;
    heldRange_.reset();
  }
  /// The next row of a join stems from the values at these places. One past its side's last stands for none.
  void beginRow(std::size_t left, std::size_t right) {
    if (!sides[0].tuples.empty() || !sides[1].tuples.empty()) anchorToRow({left, right});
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
  void emit(std::string_view stream, ValuesView values) { out_->emit(stream, anchors_, values); }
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

  /// This is the time of the element at hand, on its way to a window on event time.
  std::int64_t time = 0;
  /// This is the window of the result at hand.
  Bounds window;
  std::array<JoinSide, 2> sides;

 private:
  void anchorToRow(std::array<std::size_t, 2> places);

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
  std::vector<Tuple> row_;
  TimePoint holdsSince_ = kNever;
};

}  // namespace teacup::streams::detail
