#pragma once

#include <teacup/streams/detail/folds.hpp>
#include <teacup/streams/detail/rows.hpp>

namespace teacup::streams::detail {

/// Aggregates before a shuffle. It emits ("key", "partial") and, if elements have times, ("first", "time",
/// "count").
class Combiner {
 public:
  struct Settings {
    enum class By {
      Key,
      /// And by the stretch of event time between two edges of windows.
      Time,
      /// And by the window that the element is a result of.
      Window,
      /// Each element leaves by itself, to be counted.
      Nothing,
    };

    std::string stream;
    By by = By::Key;
    std::int64_t length = 1, slide = 1;
  };

  explicit Combiner(Settings settings);
  /// It is not open.
  Combiner(const Combiner& other);
  Combiner& operator=(const Combiner&) = delete;

  void open(StageContext& context);
  /// Emits in the order in which the keys first came.
  void flush();

 protected:
  ~Combiner();

  /// The number of the element's aggregate. They count up from 0 after each flush, which this may bring about.
  std::size_t slotFor(const Value& key);
  [[noreturn]] static void refuseFailure(const FailedException& failure);

 private:
  class Table;

  virtual Value partialAt(std::size_t slot) const = 0;
  virtual void clear() = 0;

  Settings settings_;
  std::unique_ptr<Table> table_;
};

template <class Fold, bool kKeyed>
class CombinerOf final : public Combiner {
 public:
  CombinerOf(Settings settings, Fold fold) : Combiner(std::move(settings)), fold_(std::move(fold)) {}

  void operator()(const auto& element) {
    if constexpr (kKeyed) {
      add(slotFor(encode(element.first, Form::Key)), element.second);
    } else {
      add(slotFor({}), element);
    }
  }

 private:
  void add(std::size_t slot, const auto& value) {
    try {
      if (slot < cells_.size()) [[likely]] {
        fold_.add(cells_[slot].aggregate, value);
      } else {
        cells_.push_back({fold_.first(value)});
      }
    } catch (const FailedException& failure) {
      refuseFailure(failure);
    }
  }
  Value partialAt(std::size_t slot) const override { return encode(cells_.at(slot).aggregate, Form::InTransit); }
  void clear() override { cells_.clear(); }

  Fold fold_;
  std::vector<Cell<typename Fold::Aggregate>> cells_;
};

}  // namespace teacup::streams::detail
