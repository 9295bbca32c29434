#pragma once

#include <teacup/windows/windowed_bolt.hpp>

namespace teacup {
namespace detail {
class FiredWindows;
}

/// Storm's JoinBolt: joins the tuples of each window, as in
/// `JoinBolt("a", "id").leftJoin("b", "user.id", "a").select("id, b:name").withTumblingWindow(10s)`.
/// A field may reach into maps with dots. A null matches nothing. Each result is anchored to its own tuples.
class JoinBolt : public IWindowedBolt, public WindowSetters<JoinBolt> {
 public:
  /// Says whether the inputs are named by their streams or by their source components.
  enum class Selector { STREAM, SOURCE };

  /// The first input comes from the component `source`, and `field` is its key.
  JoinBolt(const std::string& source, std::string_view field) : JoinBolt(Selector::SOURCE, source, field) {}
  /// With Selector::STREAM, inputs are named by their streams.
  JoinBolt(Selector selector, const std::string& input, std::string_view field);

  /// Matches `field` of a further input with the field that `priorInput` is joined by. A wrong name throws
  /// UsageError.
  JoinBolt& join(const std::string& input, std::string_view field, const std::string& priorInput) {
    return add(input, field, priorInput, false);
  }
  /// Works like join(), but a result without a match is kept, with nulls.
  JoinBolt& leftJoin(const std::string& input, std::string_view field, const std::string& priorInput) {
    return add(input, field, priorInput, true);
  }
  /// Names the output's fields, with commas between. Each comes from the input before its colon, or else from the
  /// first that has it.
  JoinBolt& select(std::string_view fields);
  /// Emits on that stream in place of the default stream.
  JoinBolt& withOutputStream(std::string stream);

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override;
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& collector) override;
  void execute(const TupleWindow& window) override;
  const WindowSettings& getWindowSettings() const override { return settings_; }

 private:
  friend WindowSetters<JoinBolt>;
  /// A path is a field, followed by the keys that lead into its maps.
  using Path = std::vector<std::string>;
  struct Input {
    std::string name;
    Path key;
    std::size_t prior = 0;
    bool optional = false;
  };
  struct Output {
    std::string name, input;
    Path path;
  };
  struct Member {
    const Tuple* tuple = nullptr;
    /// Points to the group of an earlier firing, or is null for a tuple of the present firing.
    const std::vector<Tuple>* group = nullptr;
  };
  /// A row has a member for each input so far. A member without a tuple means that the input had no match.
  using Row = std::vector<Member>;
  using Index = std::map<Value, std::vector<Member>>;

  WindowSettings& settings() { return settings_; }
  JoinBolt& add(const std::string& input, std::string_view field, const std::string& priorInput, bool optional);
  std::size_t placeOf(std::string_view input) const;
  void joinWith(const TupleWindow& window, std::span<const std::vector<Tuple>> earlier);
  void extend(Row& row, const std::vector<Index>& indexes);
  void emit(const Row& row);

  WindowSettings settings_;
  Selector selector_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  std::string stream_{kDefaultStream};
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  std::shared_ptr<detail::FiredWindows> fired_;
};

}  // namespace teacup
