#pragma once

#include "state/sqlite_database.hpp"
#include "table_layout.hpp"

namespace teacup::connectors {

/// One task's connection to a sink's table. No transaction stays open between two calls, so tasks and other
/// programs can share the file.
class OutputTable {
 public:
  OutputTable(SqliteSink::Settings settings, TopologyContext& context);

  const SqliteDatabase& database() const { return database_; }
  /// Returns the columns that pack() writes.
  const Fields& columns() const { return layout_.columns(); }
  /// Throws teacup::Error for a value that the table cannot hold.
  void pack(const Tuple& input, PackedRows& rows) { layout_.pack(input, rows); }

  /// Runs `work` as one transaction, once it has the file's lock.
  void transact(const std::function<void()>& work);
  // Call these inside a transaction.
  void insert(const Fields& columns, std::span<const std::uint8_t> packed) const;
  void clear() const;
  bool isEmpty() const;
  /// Returns whether the table has more to it than this sink would make, such as a constraint, so that it may
  /// refuse a row.
  bool mayRefuseRows() const;

 private:
  void waitToRun(const char* sql);
  void create(const Fields& columns) const;

  TableLayout layout_;
  TopologyContext& context_;
  SqliteDatabase database_;
};

}  // namespace teacup::connectors
