#pragma once

#include <teacup/windows/tuple_window.hpp>

#include "services/operator_runtime.hpp"

namespace teacup {

/// Lets the test kit see which result of a window or an aggregate a task's emits belong to, and so which of them a
/// later result replaces. A task hook sets it up.
struct ResultWatcher {
  struct Result {
    enum class Kind {
      /// It replaces the key's earlier result with the same end, and those with the bounds in `replaced`.
      Whole,
      /// It is to be added to the earlier results of its window.
      Part,
      /// These are the new rows of a join. A row with nulls may turn out to be premature.
      JoinRows,
      /// It is the result of a window that counts tuples, and no other result replaces it.
      Counted,
      /// It answers a query, and so depends on which updates have come first.
      Answer
    };

    Kind kind;
    const Value& key;
    /// A running aggregate has no bounds.
    std::optional<std::int64_t> start = {};
    std::int64_t end = 0;
    bool isFurther = false;
    std::span<const WindowBounds> replaced = {};
    /// For a window, this returns its aggregate, or the sorted values of its tuples.
    std::function<Value()> content = {};
  };

  static ResultWatcher& of(TopologyContext& context) { return context.runtime().local<ResultWatcher>(); }

  /// Calls `emit`, which makes the emits of that result. `describe` returns the Result.
  void whileGiving(const auto& describe, const auto& emit) const {
    if (!onResult) {
      emit();
      return;
    }
    const Result result = describe();
    onResult(&result);
    emit();
    onResult(nullptr);
  }

  /// It is called before the emits of each result, and with null after them.
  std::function<void(const Result*)> onResult;
};

}  // namespace teacup
