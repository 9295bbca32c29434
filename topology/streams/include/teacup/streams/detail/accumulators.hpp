#pragma once

#include <teacup/streams/detail/chain.hpp>
#include <teacup/streams/detail/folds.hpp>
#include <teacup/streams/detail/rows.hpp>

namespace teacup::streams::detail {

/// One task's aggregates after a shuffle, for the code that keeps them by key and window and knows no types.
class Accumulators {
 public:
  using Slot = std::uint32_t;

  virtual ~Accumulators() = default;
  virtual std::unique_ptr<Accumulators> clone() const = 0;

  // The input of these two is what has crossed the shuffle: a partial aggregate, or a value for a state.
  virtual Slot start(const Value& input) = 0;
  virtual void absorb(Slot slot, const Value& input) = 0;

  virtual Slot copy(Slot slot) = 0;
  virtual void merge(Slot slot, Slot later) = 0;
  virtual void drop(Slot slot) = 0;

  virtual Value save(Slot slot) const = 0;
  virtual Slot load(const Value& saved) = 0;
  /// Returns a stored key as this program would write it.
  virtual Value rewrite(const Value& key) const = 0;

  /// Pushes a pair of the key and the result.
  virtual void emit(const Value& key, Slot slot, const Taps& to) = 0;
  /// Answers a query with a pair of the key and an optional result.
  virtual void answer(const Value& key, std::optional<Slot> slot, const Taps& to) = 0;
};

template <class Key, class Fold>
class AccumulatorsOf final : public Accumulators {
 public:
  explicit AccumulatorsOf(const Fold& fold) : fold_(fold) {}
  std::unique_ptr<Accumulators> clone() const override {
    return std::unique_ptr<Accumulators>(new AccumulatorsOf(fold_));
  }

  Slot start(const Value& input) override {
    if constexpr (kUpdates) {
      return place(fold_.first(input.as<typename Fold::Input>()));
    } else {
      return load(input);
    }
  }
  void absorb(Slot slot, const Value& input) override {
    if constexpr (kUpdates) {
      fold_.add(at(slot), input.as<typename Fold::Input>());
    } else {
      fold_.merge(at(slot), decode(input));
    }
  }

  Slot copy(Slot slot) override { return place(at(slot)); }
  void merge([[maybe_unused]] Slot slot, [[maybe_unused]] Slot later) override {
    if constexpr (!kUpdates) fold_.merge(at(slot), at(later));
  }
  void drop(Slot slot) override {
    [[maybe_unused]] const Aggregate freed = std::move(at(slot));
    free_.push_back(slot);
  }

  Value save(Slot slot) const override { return encode(cells_[slot].aggregate, Form::Named); }
  Slot load(const Value& saved) override { return place(decode(saved)); }
  Value rewrite(const Value& key) const override { return keyOf(key.as<Key>()); }

  void emit(const Value& key, Slot slot, const Taps& to) override {
    const std::pair<Key, FoldResult<Fold>> result(key.as<Key>(), fold_.result(at(slot)));
    to.push(&result);
  }
  void answer([[maybe_unused]] const Value& key, [[maybe_unused]] std::optional<Slot> slot,
              [[maybe_unused]] const Taps& to) override {
    if constexpr (kUpdates) {
      std::pair<Key, std::optional<Aggregate>> result(key.as<Key>(), std::nullopt);
      if (slot) result.second.emplace(at(*slot));
      to.push(&result);
    }
  }

 private:
  using Aggregate = typename Fold::Aggregate;
  static constexpr bool kUpdates = kIsA<Fold, Updating>;

  static Aggregate decode(const Value& from) { return Codec<Aggregate>::template decode<true>(from); }
  Aggregate& at(Slot slot) { return cells_[slot].aggregate; }
  Slot place(Aggregate aggregate) {
    if (free_.empty()) {
      cells_.push_back({std::move(aggregate)});
      return static_cast<Slot>(cells_.size() - 1);
    }
    const Slot slot = free_.back();
    free_.pop_back();
    at(slot) = std::move(aggregate);
    return slot;
  }

  Fold fold_;
  std::vector<Cell<Aggregate>> cells_;
  std::vector<Slot> free_;
};

}  // namespace teacup::streams::detail
