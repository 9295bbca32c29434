#pragma once

#include <teacup/values/columns.hpp>

namespace teacup {

/// Gathers tuples into columns, to be emitted as one run.
class RunBuilder {
 public:
  explicit RunBuilder(std::size_t width) : columns_(width) {}

  std::size_t size() const { return size_; }
  /// Takes the values out of `row`, which must have one for each column.
  template <class Row>
  void add(Row& row) {
    for (std::size_t field = 0; field < columns_.size(); ++field) columns_[field].push_back(std::move(row[field]));
    ++size_;
  }
  /// Gives the run to `emit`, unless it is empty. The next run starts empty, even if `emit` throws.
  template <class Emit>
  void flush(const Emit& emit) {
    if (size_ == 0) return;
    views_.assign(columns_.begin(), columns_.end());
    try {
      emit(ColumnsView(views_));
    } catch (...) {
      clear();
      throw;
    }
    clear();
  }

 private:
  void clear() {
    for (ValueList& column : columns_) column.clear();
    size_ = 0;
  }

  std::vector<ValueList> columns_;
  std::vector<std::span<const Value>> views_;
  std::size_t size_ = 0;
};

}  // namespace teacup
