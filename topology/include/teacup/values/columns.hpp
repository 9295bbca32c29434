#pragma once

#include <teacup/values/values.hpp>

namespace teacup {

/// A run of tuples as one column of values for each field, borrowed for the length of a call. A column is a
/// ValueList or any other span of values. Columns of different lengths throw teacup::Error.
class ColumnsView {
 public:
  ///@{
  /// A view refers to the columns without copying them.
  ColumnsView(std::initializer_list<std::span<const Value>> columns)
      : ColumnsView(std::span(columns.begin(), columns.size())) {}
  explicit ColumnsView(std::span<const std::span<const Value>> columns)
      : columns_(columns), size_(columns.empty() ? 0 : columns.front().size()) {
    for (const std::span<const Value>& column : columns) {
      if (column.size() != size_) throwUneven(column.size());
    }
  }
  ///@}

  /// Returns the number of tuples.
  std::size_t size() const { return size_; }
  /// Returns the number of fields.
  std::size_t width() const { return columns_.size(); }
  std::span<const Value> column(std::size_t field) const { return {columns_[field].data() + first_, size_}; }
  /// Returns a copy of one tuple's values.
  Values row(std::size_t index) const;
  /// Returns a view of up to `most` tuples, starting at `first`.
  ColumnsView part(std::size_t first, std::size_t most) const {
    ColumnsView view = *this;
    view.first_ += first;
    view.size_ = std::min(most, size_ - first);
    return view;
  }

 private:
  [[noreturn]] void throwUneven(std::size_t other) const;

  std::span<const std::span<const Value>> columns_;
  std::size_t first_ = 0;
  std::size_t size_;
};

}  // namespace teacup
