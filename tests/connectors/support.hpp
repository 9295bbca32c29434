#pragma once

#include <teacup/connectors/file.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>

#include <sqlite3.h>

#include <fstream>

#include "tests/support/support.hpp"

namespace teacup::tests {

using namespace connectors;
namespace fs = std::filesystem;

/// A job that named no provider might leave its state in the working folder, which all tests share.
inline Config exactlyOnce() {
  return quiet().put(keys::kGuarantee, "exactly-once").put(keys::kStateProvider, "memory");
}
inline Config withStateIn(const TemporaryFolder& folder, Config conf = exactlyOnce()) {
  return forReal(std::move(conf))
      .put(keys::kStateProvider, "sqlite")
      .put(keys::kStateProviderConfig, folder.path("state.db"));
}

inline void append(const std::string& path, std::string_view text) {
  std::ofstream(path, std::ios::app | std::ios::binary) << text;
}

inline std::vector<Values> sorted(std::vector<Values> tuples) {
  std::ranges::sort(tuples);
  return tuples;
}
inline std::vector<Values> distinct(const std::vector<Values>& tuples) {
  const std::set<Values> set(tuples.begin(), tuples.end());
  return {set.begin(), set.end()};
}

inline Value valueInColumn(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return sqlite3_column_int64(statement, column);
  if (type == SQLITE_FLOAT) return sqlite3_column_double(statement, column);
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement, column));
  const std::string_view bytes(first, static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
  if (type == SQLITE_TEXT) return bytes;
  return Bytes(bytes.begin(), bytes.end());
}

/// Returns the rows that a query gives, read without Teacup.
inline std::vector<Values> query(const std::string& path, const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_stmt* statement = nullptr;
  sqlite3_open(path.c_str(), &database);
  EXPECT_EQ(sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  std::vector<Values> rows;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    Values& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) row.push_back(valueInColumn(statement, i));
  }
  sqlite3_finalize(statement);
  sqlite3_close(database);
  return rows;
}

/// A transactional sink into memory that outlives its crashes.
class Ledger : public BaseTwoPhaseCommitBolt {
 public:
  void execute(const Tuple& input) override { open_.push_back(listOf(input.getValues())); }
  Value prepareTransaction(std::int64_t txid) override {
    Value handle = Value::list({txid, open_});
    open_.clear();
    return handle;
  }
  void commitTransaction(const Value& handle) override {
    const std::scoped_lock lock(books_->mutex);
    books_->byTransaction[handle.asList()[0]] = handle.asList()[1];
  }
  void abortTransactions() override { open_.clear(); }

  std::vector<Values> committed() const {
    const std::scoped_lock lock(books_->mutex);
    std::vector<Values> all;
    for (const auto& [txid, rows] : books_->byTransaction) {
      for (const Value& row : rows.asList()) all.emplace_back(row.asList());
    }
    return all;
  }

 private:
  struct Books {
    std::mutex mutex;
    std::map<Value, Value> byTransaction;
  };
  std::shared_ptr<Books> books_ = std::make_shared<Books>();
  ValueList open_;
};

/// Tasks crash anywhere, and tuples are lost and doubled. Each happens about once in a run of so many tuples.
inline Simulation faultySimulation(std::uint64_t seed, std::size_t tuples) {
  Simulation simulation = variedSimulation(seed);
  const double probability = 1.0 / static_cast<double>(tuples + 8);
  simulation.faults = {Fault::crash("", probability, 3), Fault::drop("", "", probability, 2),
                       Fault::duplicate("", "", probability, 2)};
  simulation.stepLimit = 20'000'000;
  return simulation;
}

inline void runToTheEnd(LocalCluster& cluster, const TopologyBuilder& builder, const Config& conf) {
  cluster.submitTopology("t", conf, builder.createTopology());
  cluster.awaitCompletion("t");
  cluster.killTopology("t");
}

}  // namespace teacup::tests
