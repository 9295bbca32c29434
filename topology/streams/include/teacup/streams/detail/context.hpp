#pragma once

#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>

#include <array>

namespace teacup::streams::detail {

class Combiner;

struct Bounds {
  std::int64_t start = 0, end = 0;
  bool further = false;
};

/// One side of the join at hand.
struct JoinSide {
  /// How many of its first values an earlier firing has had.
  std::size_t old = 0;
  /// The tracked tuples of the others; with `isByPlace`, one for each.
  std::vector<Tuple> tuples = {};
  bool isByPlace = false;
};

/// What the stages of one task share: where they emit, what the element at hand stems from, and the inputs that
/// wait for the combiners.
class StageContext {
 public:
  /// A stretch of the tuples that are held.
  struct Cause {
    std::uint32_t from, to;
  };

  void open(const Config& conf, TopologyContext& context, OutputCollector& out);
  void enlist(Combiner& combiner);

  /// The elements that follow stem from these.
  void begin(Anchors anchors, bool areTracked, const teacup::detail::Provenance& provenance) {
    anchors_ = anchors;
    isTracked_ = areTracked;
    provenance_ = provenance;
    cause_.reset();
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
      return failAnchors();
    }
    ack(input);
  }
  void emit(std::string_view stream, ValuesView values) { out_->emit(stream, anchors_, values); }
  /// Once all that may stem from it has been emitted.
  void ack(const Tuple& input);
  void failAnchors();

  /// Has the combiners emit.
  void flush();
  /// The same, if they have held anything for long.
  void flushIfDue();

  // For the combiners.
  bool isTracked() const { return isTracked_; }
  const teacup::detail::Provenance& provenance() const { return provenance_; }
  void noteHolding();
  /// Keeps the present anchors until the next flush.
  Cause holdAnchors();
  Anchors held(Cause cause) const { return Anchors(held_).subspan(cause.from, cause.to - cause.from); }
  void emitCombined(std::string_view stream, Anchors anchors, const teacup::detail::Provenance& from,
                    ValuesView values);

  /// Of the element at hand, on its way to a window on event time.
  std::int64_t time = 0;
  /// Of the result at hand.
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
  std::optional<Cause> cause_;
  std::vector<Tuple> held_, unacked_, row_;
  TimePoint holdsSince_ = kNever;
};

}  // namespace teacup::streams::detail
