#pragma once

#include <teacup/values/value.hpp>

namespace teacup {

/// One page of a table that shows what a task holds, such as its state or its open windows.
struct ContentsTable {
  std::string title;
  std::vector<std::string> columns;
  /// Each row has a value for each column.
  std::vector<ValueList> rows = {};
  /// It is true if the table goes on after this page.
  bool hasMore = false;
};

/// Says which page of each table is wanted.
struct ContentsQuery {
  /// The page of the table with this title starts at that row. Any other starts at row 0.
  std::map<std::string, std::size_t, std::less<>> firstRows = {};
  std::size_t rowsOnAPage = 20;
};

}  // namespace teacup
